// Grids of bytes from Python, painted on a canvas. A grid's first row is its lowest.

const PIXELS = 256;
const NO_CLASS = 255;
const GREY = [136, 136, 136];
const [POSITIVE, NEGATIVE] = [[0, 140, 120], [176, 124, 48]];

const rgbOf = (colour) => colour.match(/\w\w/g).map((hex) => parseInt(hex, 16));
const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

function fill(canvas, size, colourAt) {
  if (canvas.width !== size || canvas.height !== size) canvas.width = canvas.height = size;
  const image = new ImageData(size, size);
  const pixels = image.data;
  const put = (at, rgb, opacity) => {
    pixels[at] = rgb[0];
    pixels[at + 1] = rgb[1];
    pixels[at + 2] = rgb[2];
    pixels[at + 3] = opacity;
  };
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      colourAt(column, size - 1 - row, 4 * (row * size + column), put);
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

/** A neuron's output over the plane: the further from 0, which is the byte 128, the stronger the colour. */
export function shadeMap(canvas, map) {
  const shades = bytesOf(map);
  const size = Math.sqrt(shades.length);
  fill(canvas, size, (column, row, at, put) => {
    const shade = shades[row * size + column] - 128;
    put(at, shade < 0 ? NEGATIVE : POSITIVE, 1.5 * Math.abs(shade));
  });
}

/** Each pixel in the colour of its class. `classAt(across, up)` takes numbers from 0 to 1. */
export function shadeClasses(canvas, colours, classAt) {
  const palette = colours.map(rgbOf);
  fill(canvas, PIXELS, (column, row, at, put) =>
    put(at, palette[classAt((column + 0.5) / PIXELS, (row + 0.5) / PIXELS)] ?? GREY, 90),
  );
}

/** Between the points of the grid, each corner votes for its class with its margin. */
export function shadeRegions(canvas, colours, regions) {
  const palette = colours.map(rgbOf);
  const classes = bytesOf(regions.classes);
  const margins = Float64Array.from(bytesOf(regions.margins), (byte) => ((byte + 0.5) / 256) ** 2);
  const n = Math.sqrt(classes.length);
  const offsets = [0, 1, n, n + 1];
  const votes = new Float64Array(4);

  fill(canvas, PIXELS, (column, row, at, put) => {
    const x = ((column + 0.5) / PIXELS) * (n - 1);
    const y = ((row + 0.5) / PIXELS) * (n - 1);
    const corner = Math.floor(y) * n + Math.floor(x);
    const right = x - Math.floor(x);
    const up = y - Math.floor(y);
    let all = 0;
    for (let k = 0; k < 4; k++) {
      all += votes[k] = margins[corner + offsets[k]] * (k & 1 ? right : 1 - right) * (k & 2 ? up : 1 - up);
    }
    let winner = classes[corner];
    const areAgreed = winner === classes[corner + 1] && winner === classes[corner + n] && winner === classes[corner + n + 1];
    let most = areAgreed ? all : 0;
    for (let candidate = 0; candidate < 4 && 2 * most <= all; candidate++) {
      const index = classes[corner + offsets[candidate]];
      let own = 0;
      for (let k = 0; k < 4; k++) if (classes[corner + offsets[k]] === index) own += votes[k];
      if (own > most) {
        winner = index;
        most = own;
      }
    }
    const strength = Math.min(1, Math.abs(2 * most - all) * regions.contrast);
    put(at, palette[winner] ?? GREY, regions.faintest + (120 - regions.faintest) * strength);
  });
}

// Asks the core to train, a frame at a time. The core trains only when asked, so Pause is at once.

/** With several lanes, a request is sent before the last reply is back, which hides a slow trip. */
export function trainingLoop(ask, lanes, isUnpaced, onChange) {
  let run = null;

  async function keepAsking(mine) {
    while (run === mine) {
      const now = performance.now();
      const seconds = (now - mine.askedAt) / 1000;
      mine.askedAt = now;
      await ask({ do: "train", seconds });
      if (!isUnpaced()) await new Promise(requestAnimationFrame);
    }
  }

  return {
    start() {
      if (run) return;
      run = { askedAt: performance.now() };
      onChange(true);
      for (let lane = 0; lane < lanes; lane++) keepAsking(run);
    },
    pause() {
      if (!run) return;
      run = null;
      onChange(false);
    },
  };
}

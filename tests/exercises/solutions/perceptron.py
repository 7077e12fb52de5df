LAB = "perceptron"


def weighted_sum(w, b, x):
    return sum(wi * xi for wi, xi in zip(w, x, strict=True)) + b


def output(w, b, x):
    return 1 if weighted_sum(w, b, x) >= 0 else 0


def update(w, b, x, target, lr):
    error = target - output(w, b, x)
    return [wi + lr * error * xi for wi, xi in zip(w, x, strict=True)], b + lr * error


def train(rows, targets, lr, epochs):
    w, b, mistakes = [0] * len(rows[0]), 0, []
    for _ in range(epochs):
        count = 0
        for x, target in zip(rows, targets, strict=True):
            count += output(w, b, x) != target
            w, b = update(w, b, x, target, lr)
        mistakes.append(count)
        if count == 0:
            break
    return w, b, mistakes


def xor_neurons():
    return ([1, 1], -0.5), ([-1, -1], 1.5), ([1, 1], -1.5)

import numpy as np

LAB = "matrices"


def linear(X, W, b):
    return X @ W.T + b


def softmax(Z):
    E = np.exp(Z - Z.max(axis=1, keepdims=True))
    return E / E.sum(axis=1, keepdims=True)


def cross_entropy(P, labels):
    return -np.log(P[np.arange(len(P)), labels]).mean()


def output_gradient(P, labels):
    dZ = P.copy()
    dZ[np.arange(len(P)), labels] -= 1
    return dZ / len(P)


def linear_backward(X, W, dZ):
    return dZ @ W, dZ.T @ X, dZ.sum(axis=0)


def tanh_backward(A, dA):
    return (1 - A**2) * dA


def loss_and_gradients(X, labels, W1, b1, W2, b2):
    A = np.tanh(linear(X, W1, b1))
    P = softmax(linear(A, W2, b2))
    dA, dW2, db2 = linear_backward(A, W2, output_gradient(P, labels))
    _, dW1, db1 = linear_backward(X, W1, tanh_backward(A, dA))
    return cross_entropy(P, labels), dW1, db1, dW2, db2

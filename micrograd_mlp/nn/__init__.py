"""Neurons, layers and networks, built from Values."""

from .activations import Activation
from .layer import Layer, Perceptron
from .mlp import MLP, blueprint
from .module import Module
from .network import Network
from .neuron import Neuron

__all__ = ["MLP", "Activation", "Layer", "Module", "Network", "Neuron", "Perceptron", "blueprint"]

"""The inputs of the growth benchmark: a module for each format, and a function for each way in which an input grows."""

from . import crd, go_source, helm, json_schema, module, output, pull_request, pulumi, service, terraform
from .common import SHAPES, Input, Shape

__all__ = [
    "SHAPES",
    "Input",
    "Shape",
    "crd",
    "go_source",
    "helm",
    "json_schema",
    "module",
    "output",
    "pull_request",
    "pulumi",
    "service",
    "terraform",
]

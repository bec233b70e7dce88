"""The fenced blocks, such as `derive`. A new module here needs no listing."""

from ..markup import FencedBlock, kinds_in

BLOCKS = kinds_in(__name__, FencedBlock)

"""The roles, such as {value}`TP + FP`. A new module here needs no listing."""

from ..markup import Role, kinds_in

ROLES = kinds_in(__name__, Role)

"""`handouts preview`: a sheet's web page, made again whenever the sheet is saved."""

from .server import serve

__all__ = ["serve"]

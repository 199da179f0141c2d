"""A dataset folder in the layouts that other trainers read."""

from palmforge.exports.options import ExportOptions, ExportSummary
from palmforge.exports.run import export

__all__ = ["ExportOptions", "ExportSummary", "export"]

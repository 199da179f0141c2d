"""A dataset folder in the layouts that other trainers read, or as a page to look at."""

from palmforge.exports.gallery import gallery
from palmforge.exports.options import ExportOptions, ExportSummary
from palmforge.exports.run import export

__all__ = ["ExportOptions", "ExportSummary", "export", "gallery"]

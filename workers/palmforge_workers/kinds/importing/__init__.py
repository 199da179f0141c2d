"""The parts of an import: reading a source, labelling its photos, and turning them into samples."""

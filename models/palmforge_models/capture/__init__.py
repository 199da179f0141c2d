"""The one model of how a palm is photographed. Synthesis, training's augmentation and evaluation share it."""

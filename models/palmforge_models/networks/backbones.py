"""The two recogniser networks that the papers use."""

from torch import nn

from palmforge_models.networks.layers import Residual, conv_norm, conv_norm_relu

_EMBEDDING_SIZE = 512


def _conv_prelu(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1
) -> nn.Sequential:
    return conv_norm(inputs, outputs, kernel, stride, groups).append(nn.PReLU(outputs))


def _embed(features: int) -> list[nn.Module]:
    linear = nn.Linear(features, _EMBEDDING_SIZE, bias=False)
    return [nn.Flatten(), nn.Dropout(0.2), linear, nn.BatchNorm1d(_EMBEDDING_SIZE)]


class MobileFaceNet(nn.Sequential):
    """Chen et al., 2018."""

    embedding_size = _EMBEDDING_SIZE

    def __init__(self, size: int, channels: int) -> None:
        super().__init__(_conv_prelu(channels, 64, stride=2), _conv_prelu(64, 64, groups=64))
        width = 64
        for expansion, outputs, repeats, stride in (
            (2, 64, 5, 2),
            (4, 128, 1, 2),
            (2, 128, 6, 1),
            (4, 128, 1, 2),
            (2, 128, 2, 1),
        ):
            for step in (stride, *[1] * (repeats - 1)):
                wide = width * expansion
                block = nn.Sequential(
                    _conv_prelu(width, wide, kernel=1),
                    _conv_prelu(wide, wide, stride=step, groups=wide),
                    conv_norm(wide, outputs, kernel=1),
                )
                self.append(Residual(block) if step == 1 else block)
                width = outputs
        whole_map = nn.Conv2d(512, 512, size // 16, groups=512, bias=False)
        self.extend([_conv_prelu(width, 512, kernel=1), whole_map, nn.BatchNorm2d(512), *_embed(512)])


class ResNet50(nn.Sequential):
    """He et al., 2016, with ArcFace's fully connected embedding in place of pooling."""

    embedding_size = _EMBEDDING_SIZE

    def __init__(self, size: int, channels: int) -> None:
        super().__init__(conv_norm_relu(channels, 64, kernel=7, stride=2), nn.MaxPool2d(3, 2, 1))
        width = 64
        for narrow, repeats, stride in ((64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)):
            for step in (stride, *[1] * (repeats - 1)):
                body = nn.Sequential(
                    conv_norm_relu(width, narrow, kernel=1),
                    conv_norm_relu(narrow, narrow, stride=step),
                    conv_norm(narrow, 4 * narrow, kernel=1),
                )
                shortcut = conv_norm(width, 4 * narrow, 1, step) if width != 4 * narrow else None
                self.extend([Residual(body, shortcut), nn.ReLU(inplace=True)])
                width = 4 * narrow
        self.extend([nn.BatchNorm2d(width), *_embed(width * (size // 32) ** 2)])

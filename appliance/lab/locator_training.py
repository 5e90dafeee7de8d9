"""Trains the locator's network with PyTorch, and converts it for LiteRT."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import litert_torch
import torch
from ai_edge_quantizer import quantizer, recipe
from torch import Tensor, nn

from appliance.geometry import landmarks
from appliance.geometry.arrays import Points, Singles
from appliance.vision.window import CELL, CELLS, SIDE

WIDTHS = (32, 48, 64, 96)  # channels, at a quarter of the window's size and each halving of that
LEARNING_RATE = 4e-3


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class Hourglass(nn.Module):  # type: ignore[misc]
    """Adds to a map what its halvings see: the whole hand tells which finger is which."""

    def __init__(self, width: int, *deeper: int) -> None:
        super().__init__()
        self.before, self.after = _layer(width, width), _layer(width, width)
        self.inner = deeper and nn.Sequential(
            _layer(width, deeper[0], stride=2),
            Hourglass(*deeper),
            _layer(deeper[0], width, size=1),
            nn.Upsample(scale_factor=2, mode="bilinear"),
        )

    def forward(self, features: Tensor) -> Tensor:
        features = features + self.before(features)
        return features + self.after(features + self.inner(features) if self.inner else features)


def _network() -> nn.Module:
    return nn.Sequential(
        _layer(1, 16, size=4, stride=2),
        _layer(16, WIDTHS[0], size=4, stride=2),
        Hourglass(*WIDTHS),
        nn.Conv2d(WIDTHS[0], landmarks.COUNT, 1),
    )


def train_locator(
    lessons: Iterator[tuple[Singles, Points]], steps: int, counted: Iterable[int]
) -> nn.Module:
    """`counted` yields once for each of the `steps`, and may show progress."""
    torch.manual_seed(0)
    network = _network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.1)
    has_bfloat16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    for _, (windows, outlines) in zip(counted, lessons, strict=False):
        with torch.autocast("cpu", enabled=has_bfloat16):
            maps = network(torch.from_numpy(windows)[..., None].permute(0, 3, 1, 2))
        optimiser.zero_grad()
        _surprise(maps.float(), torch.from_numpy(outlines).float()).backward()
        optimiser.step()
        schedule.step()
    return network.eval()


def _surprise(maps: Tensor, outlines: Tensor) -> Tensor:
    """Cross-entropy with each landmark shared between its four cells; an absent one, all."""
    cells = ((outlines + 0.5) / CELL - 0.5).clamp(0, CELLS - 1)
    shares = (1 - (cells[..., None] - torch.arange(CELLS)).abs()).clamp(min=0)
    across, down = shares.nan_to_num(1 / CELLS).unbind(dim=2)
    logs = maps.contiguous().flatten(2).log_softmax(dim=2).view(maps.shape)
    return -(down[..., None, :] @ logs @ across[..., None]).mean()


def convert(network: nn.Module) -> bytes:
    """A TFLite file."""
    network.to(memory_format=torch.contiguous_format)  # the converter scrambles any other layout
    wrapped = litert_torch.to_channel_last_io(network, args=[0], outputs=[0]).eval()
    with TemporaryDirectory() as scratch:
        path = str(Path(scratch, "locator.tflite"))
        litert_torch.convert(wrapped, (torch.zeros(1, SIDE, SIDE, 1),)).export(path)
        eight_bit_weights = quantizer.Quantizer(path, recipe.dynamic_wi8_afp32())
        return bytes(eight_bit_weights.quantize().quantized_model)

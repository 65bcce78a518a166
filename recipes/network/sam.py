"""SAM 2.1-tiny as two plain modules, which export to ONNX and take any input size."""

from __future__ import annotations

import functools
import math

import torch
from foundation import normalise
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import Sam2Model

REPOSITORY = "facebook/sam2.1-hiera-tiny"


def load_sam() -> Sam2Model:
    return Sam2Model.from_pretrained(REPOSITORY, attn_implementation="eager").eval()


def _places(backbone: nn.Module, size: tuple[int, int]) -> Tensor:
    """Hiera's position codes. Enlarged as two products, they save a fifth of the encoder's time."""
    coarse, window = backbone.pos_embed, backbone.pos_embed_window
    same = torch.eye(int(coarse.shape[2]))[None, None]
    down, across = (F.interpolate(same, (n, same.shape[3]), mode="bicubic")[0, 0] for n in size)
    repeats = [n // window.shape[2] for n in size]
    return (down @ coarse @ across.T + window.tile([1, 1, *repeats])).permute(0, 2, 3, 1)


class Encoder(nn.Module):
    """Maps RGB in 0..255 to features at a quarter, an eighth and a 16th of its size."""

    def __init__(self, sam: Sam2Model) -> None:
        super().__init__()
        self.pretrained, backbone = sam, sam.vision_encoder.backbone
        backbone._get_pos_embed = functools.partial(_places, backbone)

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        sam = self.pretrained
        fine, middle, coarse = sam.vision_encoder(normalise(rgb)).fpn_hidden_states
        coarse = coarse + sam.no_memory_embedding.view(1, -1, 1, 1)
        return sam.mask_decoder.conv_s0(fine), sam.mask_decoder.conv_s1(middle), coarse


class Decoder(nn.Module):
    """Maps features and prompts to four masks' logits, with the IoU that SAM expects of each.

    ``points`` is (N, P, 2), x and y in 0..1. ``labels`` is (N, P): 0 to exclude, 1 to include,
    2 and 3 for a box's corners, and -1 for the padding that ends every prompt. ``mask`` holds
    logits at the size of ``fine``, and counts where ``has_mask`` is 1. The first mask is for an
    unambiguous prompt; the others read it as a part, a larger part and a whole.
    """

    def __init__(self, sam: Sam2Model) -> None:
        super().__init__()
        self.pretrained = sam

    def _placed(self, points: Tensor) -> Tensor:
        waves = self.pretrained.shared_image_embedding.positional_embedding
        with torch.autocast(points.device.type, enabled=False):
            angles = 2 * math.pi * ((2 * points - 1) @ waves)
        return torch.cat([angles.sin(), angles.cos()], -1)

    def forward(
        self,
        fine: Tensor,
        middle: Tensor,
        coarse: Tensor,
        points: Tensor,
        labels: Tensor,
        mask: Tensor,
        has_mask: Tensor,
    ) -> tuple[Tensor, Tensor]:
        prompts, masks = self.pretrained.prompt_encoder, self.pretrained.mask_decoder
        marks = self._placed(points) + prompts.point_embed(labels.clamp(min=0))
        marks = torch.where(labels[..., None] < 0, prompts.not_a_point_embed.weight, marks)
        own = [masks.obj_score_token.weight, masks.iou_token.weight, masks.mask_tokens.weight]
        tokens = torch.cat([torch.cat(own).expand(marks.shape[0], -1, -1), marks], 1)

        ones = torch.ones_like(coarse[0, 0], dtype=torch.float32)
        grid = torch.stack([(ones.cumsum(n) - 0.5) / ones.sum(n, True) for n in (1, 0)], -1)
        unmasked = prompts.no_mask_embed.weight.view(1, -1, 1, 1)
        image = coarse + has_mask * prompts.mask_embed(mask) + (1 - has_mask) * unmasked
        image = image.expand(marks.shape[0], -1, -1, -1)
        places = self._placed(grid).permute(2, 0, 1)[None]
        tokens, seen = masks.transformer(tokens[:, None], image, places, None)

        x = masks.upscale_conv1(seen[:, 0].transpose(1, 2).reshape(image.shape)) + middle
        x = masks.upscale_conv2(masks.activation(masks.upscale_layer_norm(x))) + fine
        x = masks.activation(x)
        readers = [
            mlp(tokens[:, :, 2 + n]) for n, mlp in enumerate(masks.output_hypernetworks_mlps)
        ]
        logits = (torch.cat(readers, 1) @ x.flatten(2)).reshape(x.shape[0], 4, *x.shape[2:])
        return logits, masks.iou_prediction_head(tokens[:, 0, 1])

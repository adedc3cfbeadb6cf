"""Mixed precision for training."""

import torch


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 matrix products, where there are instructions for them. Elsewhere it is slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)

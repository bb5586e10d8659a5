"""What training a summarizer and a tagger share: transformers' Trainer, set up to resume exactly."""

import math
import os
import random
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments
from transformers.trainer_pt_utils import get_length_grouped_indices

from ctrlsum.neural.devices import chosen, has_bf16
from ctrlsum.training.examples import Example, Examples
from ctrlsum.training.launch import Progress
from ctrlsum.training.recipe import Recipe

CHECKPOINTS = 8
MAX_STEPS_UNSAVED = 500
WHOLE = "whole"  # The file that marks a checkpoint as completely written.


@dataclass
class Draws(torch.utils.data.Dataset):
    """The examples, encoded with a new random draw in each epoch, so that keyword dropout differs.

    Item `epoch * len(self) + index` is example `index` as it is drawn in that epoch.
    """

    examples: Examples
    encode: Callable[[Example, random.Random], dict[str, Any]]
    seed: int

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, item: int) -> dict[str, Any]:
        return self.encode(self.examples[item % len(self)], random.Random(f"{self.seed}:{item}"))


@dataclass
class ByLength(torch.utils.data.Sampler):
    """`Draws`' items for an epoch, shuffled into batches of like length."""

    lengths: Sequence[int]
    batch: int
    seed: int
    epoch: int = 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        generator = torch.Generator().manual_seed(self.seed * 100_003 + self.epoch)
        # Sorting only a few batches at a time keeps a short run from ending on one kind of example.
        order = get_length_grouped_indices(self.lengths, self.batch, mega_batch_mult=8, generator=generator)
        return (self.epoch * len(self) + index for index in order)


class Reporter(TrainerCallback):
    """Reports a stage's progress to the parent process, and marks each checkpoint once it is complete."""

    def __init__(self, stage: str, samples: Callable[[], list[dict[str, str]]]) -> None:
        self.stage = stage
        self.samples = samples

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.began = time.monotonic()
        self.first = state.global_step
        self._tell(state, begins=True)

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if "loss" in logs:
            if not math.isfinite(logs["loss"]):
                raise ValueError("The loss is no longer a number. Lower the learning rate.")
            pace = (time.monotonic() - self.began) / max(1, state.global_step - self.first)
            self._tell(state, loss=logs["loss"], seconds_left=pace * (state.max_steps - state.global_step))

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.is_world_process_zero:
            Path(args.output_dir, f"checkpoint-{state.global_step}", WHOLE).touch()
            self._tell(state, samples=self.samples())

    def _tell(self, state: Any, **more: Any) -> None:
        if state.is_world_process_zero:
            Progress(self.stage, state.global_step, state.max_steps, **more).tell()


def _turn_off_dropout(model: Any) -> None:
    for module in model.modules():
        for name in ("p", "dropout", "activation_dropout", "attention_dropout"):
            if isinstance(getattr(module, name, None), float):
                setattr(module, name, 0.0)


def fit(
    model: Any, draws: Draws, lengths: Sequence[int], collate: Any, recipe: Recipe, folder: Path, to: Reporter
) -> None:
    """Train `model` in place, from the last whole checkpoint in `folder` if there is one."""
    devices = int(os.environ.get("WORLD_SIZE", 1))
    cuda = chosen().is_gpu
    passes = math.ceil(recipe.batch / devices / recipe.device_batch)
    size = math.ceil(recipe.batch / devices / passes)
    steps = recipe.steps_for(len(draws))
    bf16 = has_bf16()
    if bf16 and not cuda and hasattr(model, "set_attn_implementation"):
        model.set_attn_implementation("eager")  # On a CPU the fused kernel is the slower in bf16.
    if not recipe.train_embeddings and recipe.pretrained:
        model.get_input_embeddings().requires_grad_(False)
    if not recipe.layer_dropout:
        _turn_off_dropout(model)
    arguments = TrainingArguments(
        output_dir=str(folder),
        max_steps=steps,
        per_device_train_batch_size=size,
        gradient_accumulation_steps=passes,
        learning_rate=recipe.rate,
        lr_scheduler_type="linear",  # The paper's polynomial decay has the power 1.
        warmup_steps=min(recipe.warmup, steps // 5),
        label_smoothing_factor=recipe.label_smoothing,
        weight_decay=recipe.weight_decay,
        max_grad_norm=recipe.clip,
        use_cpu=not cuda,
        bf16=bf16,
        dataloader_num_workers=min(4, (os.cpu_count() or 1) // devices) if cuda else 0,
        dataloader_pin_memory=cuda,
        seed=recipe.seed,
        logging_steps=1,
        logging_nan_inf_filter=False,
        save_steps=max(2, min(math.ceil(steps / CHECKPOINTS), MAX_STEPS_UNSAVED)),
        save_total_limit=2,
        remove_unused_columns=False,
        disable_tqdm=True,
        report_to=[],
    )

    class Grouped(Trainer):
        def _get_train_sampler(self, _: Any = None) -> ByLength:
            return ByLength(lengths, size, recipe.seed)

    trainer = Grouped(model, arguments, collate, draws, callbacks=[to])
    trainer.remove_callback(PrinterCallback)
    with arguments.main_process_first(local=False):
        for checkpoint in folder.glob("checkpoint-*"):
            if not (checkpoint / WHOLE).exists():
                shutil.rmtree(checkpoint)
    trainer.train(resume_from_checkpoint=any(folder.glob("checkpoint-*")))
    model.eval()
    if hasattr(model, "config"):
        model.config.use_cache = True

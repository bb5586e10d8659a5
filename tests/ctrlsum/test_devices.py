"""No test has a GPU, so a script stands in for the driver's `nvidia-smi`, and torch's answers are set."""

import logging

import pytest
import torch

from ctrlsum import machine
from ctrlsum.neural import devices
from ctrlsum.neural.fetching import announce
from ctrlsum.systems.kinds.released import max_tokens_of


@pytest.fixture
def driver(tmp_path, monkeypatch):
    def install(script):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path}:/bin")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    devices.chosen.cache_clear()
    yield install
    devices.chosen.cache_clear()


@pytest.mark.parametrize(
    ("cuda", "version", "reason"),
    [
        ("13.0", "550.54.15", "its driver is 550.54.15 and this torch needs 580 or newer"),
        ("12.8", "550.54.15", "torch could not start CUDA 12.8"),
        (None, "580.65.06", "this build of torch has no CUDA"),
    ],
)
def test_a_gpu_that_is_not_used_is_named_with_the_reason(driver, monkeypatch, caplog, cuda, version, reason):
    driver(f"echo 'Tesla T4, {version}'")
    monkeypatch.setattr(torch.version, "cuda", cuda)
    device = devices.chosen()
    assert device.name == "cpu" and f"The Tesla T4 is not used, because {reason}" in device.about
    assert reason in caplog.text


def test_a_worker_reports_what_torch_says_and_not_what_the_driver_lists(driver, monkeypatch):
    driver("echo 'Tesla T4, 580.65.06'")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    said = machine.what_jobs_use()
    assert said.startswith("CPU, ") and said.endswith("because CUDA_VISIBLE_DEVICES hides it.")


def test_a_driver_that_hangs_is_given_up_on(driver, monkeypatch):
    driver("exec sleep 60")
    monkeypatch.setattr(machine, "LISTING_SECONDS", 0.1)
    assert machine.what_jobs_use().endswith(machine.why_no_card())


def test_apples_gpu_is_not_picked_for_names(driver, monkeypatch):
    from transformers.pipelines import base

    from ctrlsum.neural.ner import Recognizer

    monkeypatch.setattr(base, "is_torch_mps_available", lambda: True)
    assert [each.text for each in Recognizer().entities("Ada lives in Leeds.")] == ["Ada", "Leeds"]


@pytest.mark.parametrize(
    ("model_type", "has_bf16", "precision"),
    [("bart", False, torch.float16), ("pegasus", False, torch.float32), ("pegasus", True, torch.bfloat16)],
)
def test_a_model_that_overflows_never_gets_fp16(monkeypatch, model_type, has_bf16, precision):
    monkeypatch.setattr(devices, "chosen", lambda: devices.Device("cuda", ""))
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda emulated: has_bf16)
    assert devices.generating_precision(model_type) == precision


def test_released_weights_for_long_documents_may_write_more():
    names = ("hyunwoongko/ctrlsum-cnndm", "hyunwoongko/ctrlsum-arxiv", "arxiv/ctrlsum", "x/CTRLsum-BigPatent")
    assert [max_tokens_of(name) for name in names] == [140, 256, 140, 256]


def test_only_a_model_that_must_be_fetched_is_announced(tmp_path, caplog):
    caplog.set_level(logging.WARNING)
    announce(str(tmp_path), "to summarize")
    announce("some-lab/not-cached", "to summarize")
    assert caplog.messages == [
        "Downloading some-lab/not-cached from the Hugging Face Hub, to summarize. This happens once."
    ]
    with pytest.raises(OSError, match="There is no folder"):
        announce(str(tmp_path / "missing"), "to summarize")

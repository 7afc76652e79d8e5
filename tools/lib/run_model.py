"""Runs a public model in float32 and in bfloat16. The text is made up, and the sound and the picture are generated."""

from __future__ import annotations

import sys
from typing import Any

import torch
import transformers

TEXTS = [
    "The harbour was quiet that morning, and the ferry left on time although the fog had not yet lifted from the bay.",
    "A short one.",
    "Each spring the river floods the lower meadows, so the farmers move their sheep to the hills.",
]


def continue_text(model: Any, name: str) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    for texts in (TEXTS[:1], TEXTS):
        model.generate(**tokenizer(texts, return_tensors="pt", padding=True), min_new_tokens=120, max_new_tokens=120)


def translate(model: Any, name: str) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    for texts in (TEXTS[:1], TEXTS):
        prompts = [f"translate English to German: {text}" for text in texts]
        model.generate(**tokenizer(prompts, return_tensors="pt", padding=True), max_new_tokens=70)


def transcribe(model: Any, name: str) -> None:
    seconds = torch.arange(5 * 16000) / 16000
    sweep = 0.3 * torch.sin(2 * torch.pi * 200 * seconds**2)
    features = transformers.AutoFeatureExtractor.from_pretrained(name)(
        sweep.numpy(), sampling_rate=16000, return_tensors="pt"
    )
    model.generate(features.input_features.to(model.dtype), language="en", min_new_tokens=70, max_new_tokens=70)


def classify(model: Any, _: str) -> None:
    patches = torch.rand(2, 3, 7, 7, generator=torch.Generator().manual_seed(0)) * 2 - 1
    model(torch.nn.functional.interpolate(patches, size=224, mode="bilinear").to(model.dtype))


MODELS = {
    "distilgpt2": ("distilbert/distilgpt2", transformers.AutoModelForCausalLM, continue_text),
    "t5-small": ("google-t5/t5-small", transformers.AutoModelForSeq2SeqLM, translate),
    "whisper-tiny": ("openai/whisper-tiny", transformers.AutoModelForSpeechSeq2Seq, transcribe),
    "vit-base": ("google/vit-base-patch16-224", transformers.AutoModelForImageClassification, classify),
}

if __name__ == "__main__":
    name, kind, run = MODELS[sys.argv[1]]
    for dtype in (torch.float32, torch.bfloat16):
        with torch.no_grad():
            run(kind.from_pretrained(name, dtype=dtype, attn_implementation="sdpa"), name)

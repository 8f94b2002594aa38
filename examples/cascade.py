"""A baseline that runs on a laptop: Whisper hears the user's turn, a small LLM answers, and Piper speaks.

gametime record PROMPTS data/models/cascade --agent examples/cascade.py:reply --agent-arg thinking_s=0.5
"""

import re
from functools import cache

import numpy as np
import piper
import soxr
from huggingface_hub import hf_hub_download
from transformers import WhisperForConditionalGeneration, WhisperProcessor, pipeline

import gametime

RATE = 16_000
VOICE = "en/en_US/john/medium/en_US-john-medium.onnx"
SYSTEM = "You are a voice assistant. Do what the user asks, briefly, in plain words that can be read aloud."
MAX_TOKENS = 60
load_llm = cache(lambda name: pipeline("text-generation", name))
load_whisper = cache(
    lambda name: (WhisperProcessor.from_pretrained(name), WhisperForConditionalGeneration.from_pretrained(name))
)


@cache
def load_voice():
    return piper.PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", VOICE + end) for end in ("", ".json")))


@gametime.turn_based(RATE)
def reply(audio, whisper="openai/whisper-base", llm="HuggingFaceTB/SmolLM2-360M-Instruct"):
    processor, model = load_whisper(whisper)
    features = processor(audio[-30 * RATE :], sampling_rate=RATE, return_tensors="pt", return_attention_mask=True)
    heard = processor.decode(model.generate(**features, language="en", max_new_tokens=100)[0], skip_special_tokens=True)
    chat = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": heard.strip()}]
    (answer,) = load_llm(llm)(chat, max_new_tokens=MAX_TOKENS, do_sample=False, return_full_text=False)
    text = re.sub(r"[*#_`]", "", answer["generated_text"]).strip()
    sentences = load_voice().synthesize(text, piper.SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.5))
    pause = np.zeros(RATE // 4, np.float32)
    parts = [part for s in sentences for part in (soxr.resample(s.audio_float_array, s.sample_rate, RATE), pause)]
    return np.concatenate([*parts, pause]), text

#!/usr/bin/env bash
# Serve the judge on one 48 GB GPU. MODEL, HOST, PORT and GAMETIME_API_KEY come from the environment;
# arguments are passed on to `vllm serve`.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# VLLM_PLUGINS: a platform plugin may bring hardware of its own.
if [ -z "${VLLM_PLUGINS:-}" ] && ! nvidia-smi -L 2>/dev/null | grep -q GPU; then
  cat >&2 <<'MESSAGE'
error: no NVIDIA GPU found, and the judge model needs one with 48 GB. Instead you can:
  - score by rule, with no server:      gametime judge ROOT
  - run this script on a GPU node, and: URL=http://<node>:8002/v1 bash run_eval.sh ROOT
  - use any OpenAI-compatible server (llama.cpp, Ollama, a hosted API) as that URL.
MESSAGE
  exit 2
fi

export VLLM_NO_USAGE_STATS=1 HF_HUB_DISABLE_TELEMETRY=1
# FlashInfer's sampler would need a CUDA compiler on the node.
export VLLM_USE_FLASHINFER_SAMPLER=${VLLM_USE_FLASHINFER_SAMPLER:-0}
# Through the environment, since arguments show in `ps`.
if [ -n "${GAMETIME_API_KEY:-}" ]; then export VLLM_API_KEY=$GAMETIME_API_KEY; fi
# Some shells and conda's compilers set HOST on their own, so say what it came to.
echo "Serving on ${HOST:-127.0.0.1}:${PORT:-8002}" >&2

# More than about 170 sequences do not fit the cache on 48 GB.
# Without disable_any_whitespace, constrained JSON can run on as spaces until the token limit.
exec uv run --project "$here" vllm serve "${MODEL:-Qwen/Qwen3.6-35B-A3B-FP8}" \
  --host "${HOST:-127.0.0.1}" --port "${PORT:-8002}" \
  --language-model-only --reasoning-parser qwen3 \
  --max-model-len 16384 --max-num-seqs 32 --generation-config vllm --seed 0 \
  --structured-outputs-config '{"backend": "xgrammar", "disable_any_whitespace": true}' \
  "$@"

#!/usr/bin/env bash
# Score every alignment under ROOT (default: data/gametime-outputs) with the LLM at URL.
# Takes the flags of `gametime judge`.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export GAMETIME_ROOT=${GAMETIME_ROOT:-$here/../../data/gametime-outputs}
exec uv run --project "$here" --no-group serve gametime judge --url "${URL:-http://127.0.0.1:8002/v1}" "$@"

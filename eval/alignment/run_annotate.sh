#!/usr/bin/env bash
# Align every recording under ROOT (default: data/gametime-outputs). Takes the flags of `gametime align`.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export GAMETIME_ROOT=${GAMETIME_ROOT:-$here/../../data/gametime-outputs}
exec uv run --project "$here" gametime align "$@"

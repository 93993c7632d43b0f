#!/bin/sh
# numba reads no cache from a folder that it cannot write to, so the kernels are copied to one.
set -eu
cp -R --no-preserve=mode /opt/newsloom/kernels/. "$NUMBA_CACHE_DIR"
exec newsloom "$@"

# Sourced from the repository's root. Installs what the checks need, on Debian, and puts it on PATH.
tools=${PALMFORGE_TEST_TOOLS:-$HOME/.cache/palmforge-tests}
mkdir -p "$tools"
python=python$(cat .python-version)

# In the background, since torch alone takes pip minutes.
(
  "$python" -m venv "$tools/venv"
  "$tools/venv/bin/pip" install -q -c docker/constraints.txt -e '.[dev]'
) &
packages=$!

# The page's browser, jq for the manual's examples, what Google's hand runtime loads, and a connection pooler.
system=(chromium jq libegl1 libgles2 pgbouncer)
if ! dpkg -s "${system[@]}" >/dev/null 2>&1; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -q
  $as_root apt-get install -y -q "${system[@]}"
fi

if [ ! -e "$tools/servers.done" ]; then
  command -v micromamba >/dev/null || { echo "The tests install their servers with micromamba: install it first." >&2; exit 1; }
  micromamba create -y -q -p "$tools/servers" -c conda-forge minio-server redis-server postgresql \
    kubernetes-helm kubernetes-server kubernetes-client etcd docker-compose
  touch "$tools/servers.done"
fi

# Google's runtime brings an OpenCV that clashes with ours, so its parity test has an environment of its own.
"$python" -m venv "$tools/mediapipe"
"$tools/mediapipe/bin/pip" install -q mediapipe pillow pillow-heif
export PALMFORGE_TEST_MEDIAPIPE_PYTHON=$tools/mediapipe/bin/python

wait "$packages"
export PATH=$tools/venv/bin:$PATH:$tools/servers/bin

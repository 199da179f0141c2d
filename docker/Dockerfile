# Three images, built from the repository's root:
#   docker build -f docker/Dockerfile --target gateway|synthesis|training .
# BASE is any Debian or Ubuntu image whose `python` is 3.14 and has venv.
ARG BASE=docker.io/library/python:3.14-slim-trixie

FROM ${BASE} AS cpu
RUN apt-get update \
    && apt-get install -y --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /tmp --no-create-home palmforge \
    && install -d -o palmforge -g palmforge -m 700 /data \
    && python -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH \
    PIP_NO_CACHE_DIR=1 \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    PIP_CONSTRAINT=/opt/build/constraints.txt \
    PALMFORGE_DATA_DIR=/data
COPY pyproject.toml docker/requirements.py docker/constraints.txt /opt/build/
RUN python /opt/build/requirements.py | pip install -r /dev/stdin
# A killed training task leaves processes behind for an init to reap.
ENTRYPOINT ["tini", "--", "palmforge"]

# CUDA comes as wheels, so the node needs only its driver. The constraints hold each to torch's version.
FROM cpu AS cuda
RUN python /opt/build/requirements.py gpu \
    | pip install -r /dev/stdin nvidia-cublas 'cuda-toolkit[cudart,cufft,curand,nvjitlink,nvrtc]'
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM cuda AS torch
RUN python /opt/build/requirements.py gpu train | pip install -r /dev/stdin

# Palmforge itself, and MediaPipe's hand models, so that no container needs the internet.
FROM cpu AS package
COPY . /source
RUN pip install --no-deps --prefix /package/venv /source \
    && PYTHONPATH=/source/models XDG_CACHE_HOME=/package \
        python -c "from palmforge_models.hands.weights import load_weights; load_weights()"

FROM torch AS training
COPY --from=package /package /opt
ENV PALMFORGE_HAND_MODELS=/opt/palmforge/hands
USER 10001:10001
CMD ["worker", "training"]

FROM cuda AS synthesis
COPY --from=package /package /opt
ENV PALMFORGE_HAND_MODELS=/opt/palmforge/hands
USER 10001:10001
CMD ["worker", "synthesis"]

# Also the image of utility workers and of the migration. On its own it keeps everything in /data.
FROM cpu AS gateway
COPY --from=package /package /opt
ENV PALMFORGE_HAND_MODELS=/opt/palmforge/hands
USER 10001:10001
VOLUME /data
EXPOSE 8000
CMD ["serve", "--host", "0.0.0.0"]

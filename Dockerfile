FROM python:3.11-slim-bookworm AS build

ARG SENTENCE_TRANSFORMERS=false
ARG TORCH_INDEX=
ARG EMBEDDING_MODEL=all-MiniLM-L6-v2
ENV PATH=/opt/recalld/bin:$PATH HF_HOME=/opt/models PIP_NO_CACHE_DIR=1

RUN python -m venv /opt/recalld
# PyPI's torch brings several gigabytes of CUDA libraries, so a build from another index can go in first.
RUN if [ -n "$TORCH_INDEX" ]; then pip install torch --index-url "$TORCH_INDEX"; fi
COPY . /source
RUN if [ "$SENTENCE_TRANSFORMERS" = true ]; then extra=,sentence-transformers; fi; \
  pip install --constraint /source/constraints.txt "/source[mcp,pdf,postgresql$extra]"
RUN python -c "import sys; from recalld.inference.embedding import load_embedder; load_embedder(sys.argv[1])" "$EMBEDDING_MODEL"


FROM python:3.11-slim-bookworm

ARG EMBEDDING_MODEL=all-MiniLM-L6-v2
ENV PATH=/opt/recalld/bin:$PATH HF_HOME=/opt/models RECALLD_DATA_DIR=/data RECALLD_EMBEDDING_MODEL=$EMBEDDING_MODEL

RUN useradd --uid 10001 --create-home recalld && install -d -o recalld -g recalld -m 700 /data
COPY --from=build /opt/recalld /opt/recalld
COPY --from=build --chown=recalld:recalld /opt/models /opt/models

USER 10001
VOLUME /data
EXPOSE 8420
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["python", "-c", "import http.client as h, sys; c = h.HTTPConnection('127.0.0.1', 8420); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
CMD ["recalld", "serve", "--host", "0.0.0.0"]

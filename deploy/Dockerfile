# From the repository's root: docker build --file deploy/Dockerfile --tag newsloom:0.1.0 .
FROM python:3.11-slim-bookworm AS base

# numba files its cache under a CPU's name and features. Left to itself it takes the builder's,
# and every other model of CPU would compile afresh.
ARG CPU=generic
ENV NUMBA_CPU_NAME=${CPU} \
    NUMBA_CPU_FEATURES="" \
    PATH=/opt/newsloom/bin:$PATH


FROM base AS build

WORKDIR /src
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY processors processors
RUN python -m venv /opt/newsloom \
    && /opt/newsloom/bin/pip install --no-cache-dir --only-binary :all: --constraint requirements.lock .
COPY deploy/compile_kernels.py ./
RUN NUMBA_CACHE_DIR=/opt/newsloom/kernels /opt/newsloom/bin/python compile_kernels.py
COPY deploy/entrypoint.sh /opt/newsloom/bin/entrypoint
RUN chmod 755 /opt/newsloom/bin/entrypoint && chmod -R a+rX /opt/newsloom


FROM base

RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp newsloom \
    && install --directory --owner newsloom --group newsloom /data
COPY --from=build /opt/newsloom /opt/newsloom
ENV NUMBA_CACHE_DIR=/tmp/kernels \
    OPENBLAS_NUM_THREADS=1 \
    NEWSLOOM_DATA_DIR=/data \
    NEWSLOOM_METRICS_HOST=0.0.0.0
USER 10001:10001
WORKDIR /data
EXPOSE 9464
ENTRYPOINT ["/opt/newsloom/bin/entrypoint"]
CMD ["worker"]

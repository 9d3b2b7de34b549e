# From the checkout: docker build --file images/Dockerfile --target jobs|api|spark|gpu|mineru|airflow .
FROM ghcr.io/astral-sh/uv:0.13.8 AS uv

FROM python:3.11.17-slim-bookworm AS base
RUN useradd --uid 10001 --user-group --no-log-init --no-create-home --home-dir /tmp medkg
ENV PATH=/opt/venv/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1

FROM base AS build
COPY --from=uv /uv /usr/local/bin/uv
ENV UV_PROJECT_ENVIRONMENT=/opt/venv UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /src
COPY pyproject.toml uv.lock README.md ./

FROM build AS build-cluster
RUN uv sync --locked --no-dev --extra cluster --no-install-project
COPY . .
RUN uv sync --locked --no-dev --extra cluster --no-editable
# The cache is read-only in a pod, but for `homes`, where a home on S3 keeps its working copies.
ARG MEDKG__SPARSE__MODEL="" MEDKG__LICENCES__HELD=""
RUN XDG_CACHE_HOME=/opt/cache python images/fill_cache.py \
    && chmod -R a+rX /opt/cache \
    && ln -s /tmp /opt/cache/medkg/homes

FROM build-cluster AS build-spark
RUN uv sync --locked --no-dev --extra cluster --extra spark --no-editable \
    && med spark install \
    && chmod -R a+rX /opt/venv/share

FROM build-cluster AS build-gpu
RUN uv sync --locked --no-dev --extra cluster --extra gpu --no-editable

FROM build AS build-mineru
COPY images/mineru.txt ./
# MinerU takes a lock beside its models even to read them, and a pod's root is read-only.
RUN uv venv /opt/mineru \
    && uv pip install --python /opt/mineru --requirements mineru.txt \
    && MINERU_MODEL_BASE_DIR=/opt/mineru/models /opt/mineru/bin/mineru-kit models download \
        --tier standard --small-backend torch --vlm-engine vllm --source huggingface \
    && rm -rf /opt/mineru/models/.locks \
    && chmod -R a+rX /opt/mineru/models \
    && ln -s /tmp /opt/mineru/models/.locks

# The DAGs import nothing of medkg, so this takes the extra alone, at the locked versions.
FROM build AS build-airflow
RUN uv export --quiet --locked --no-dev --extra airflow --no-emit-project --output-file locked.txt \
    && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['airflow'], sep='\n')" > extra.txt \
    && uv venv /opt/venv \
    && uv pip install --python /opt/venv --requirements extra.txt --constraints locked.txt

FROM base AS airflow
ENV AIRFLOW_HOME=/opt/airflow
# The official chart calls /entrypoint and /clean-logs.
RUN install -d -o medkg -g medkg /opt/airflow /opt/airflow/logs && ln -s /usr/bin/env /entrypoint
COPY images/clean-logs /clean-logs
COPY --from=build-airflow /opt/venv /opt/venv
COPY dags /opt/airflow/dags
USER 10001:10001
WORKDIR /opt/airflow
ENTRYPOINT ["/entrypoint"]
CMD ["airflow", "version"]

FROM base AS med
ENV XDG_CACHE_HOME=/opt/cache HF_HUB_OFFLINE=1 MEDKG_HOME=/data
RUN install -d -o medkg -g medkg /data
COPY --from=build-cluster /opt/cache /opt/cache
WORKDIR /tmp
ENTRYPOINT ["med"]

FROM med AS spark
# Debian keeps only the newest build of a package, so a pinned one would soon be gone.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless procps \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build-spark /opt/venv /opt/venv
USER 10001:10001

# torch's wheels hold CUDA's libraries, and NVIDIA's container runtime adds the driver and nvidia-smi.
FROM med AS gpu
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=build-gpu /opt/venv /opt/venv
USER 10001:10001

FROM med AS mineru
# Triton compiles its kernels' launchers when they first run.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev libgomp1 fontconfig fonts-noto-core \
    && rm -rf /var/lib/apt/lists/*
# Left to choose, MinerU would take ONNX and llama.cpp on the CPU when CUDA is not usable.
ENV MEDKG__PDF__MINERU__COMMAND=/opt/mineru/bin/mineru-kit \
    MINERU_MODEL_BASE_DIR=/opt/mineru/models MINERU_MODEL_SOURCE=local \
    MINERU_MODEL_SMALL_BACKEND=torch MINERU_MODEL_VLM_ENGINE=vllm \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility VLLM_CACHE_ROOT=/tmp/vllm VLLM_NO_USAGE_STATS=1
COPY --from=build-mineru /opt/mineru /opt/mineru
COPY --from=build-cluster /opt/venv /opt/venv
USER 10001:10001

FROM med AS jobs
COPY --from=build-cluster /opt/venv /opt/venv
USER 10001:10001

FROM jobs AS api
EXPOSE 8000
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]

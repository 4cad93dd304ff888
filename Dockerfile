ARG PYTHON_IMAGE=python:3.13-slim
FROM ${PYTHON_IMAGE}

# For a company's mirror of Python packages.
ARG PIP_INDEX_URL
ARG UV_DEFAULT_INDEX=${PIP_INDEX_URL}
ARG UV_NO_CACHE=1
ARG UV_COMPILE_BYTECODE=1
ARG VIRTUAL_ENV=/opt/playproof

# The dependencies change less often than the code, so they are a layer of their own.
COPY pyproject.toml requirements.lock /source/
RUN python3 -m pip install --quiet --no-cache-dir --root-user-action ignore --target /opt/uv uv \
    && /opt/uv/bin/uv venv --python python3 "$VIRTUAL_ENV" \
    && /opt/uv/bin/uv pip install -c /source/requirements.lock -r /source/pyproject.toml \
    && useradd --uid 10001 --create-home playproof \
    && install -d -o playproof -m 700 /data /data/keys /cache

COPY . /source
RUN /opt/uv/bin/uv pip install --no-deps /source \
    && install -m 755 /source/deploy/playproof /source/deploy/prepare-volumes /usr/local/bin/

ENV PLAYPROOF_HOME=/data XDG_CACHE_HOME=/cache PYTHONUNBUFFERED=1
USER playproof
ENTRYPOINT ["playproof"]

FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/memsieve UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
# All that a server can be set to use. Cognee runs as a server of its own, which needs none.
ARG EXTRAS="--extra postgres --extra openai --extra anthropic --extra datahub"
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-default-groups $EXTRAS --no-install-project
COPY README.md LICENSE ./
COPY src src
RUN uv sync --frozen --no-default-groups $EXTRAS --no-editable

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home memsieve && install -d -o memsieve -m 700 /data
COPY --from=build /opt/memsieve /opt/memsieve
ENV PATH=/opt/memsieve/bin:$PATH MEMSIEVE_HOME=/data MEMSIEVE_LOG_FORMAT=json
USER memsieve
# Downloads the embedder into the image, so that a server needs no internet.
RUN MEMSIEVE_HOME=/tmp/trial memsieve doctor && rm -r /tmp/trial
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=8s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["memsieve"]
CMD ["serve", "--host", "0.0.0.0"]

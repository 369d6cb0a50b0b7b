# The team server. From the repository's root: docker build -f deploy/Dockerfile -t borg-traces .
# Debian and not Alpine, because google-re2 has no wheel for musl.
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
# Dockerfile.dockerignore lists what this copies.
COPY . .
RUN python -m venv /opt/borg && /opt/borg/bin/pip install --no-cache-dir -c constraints.txt '.[team]'

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home --home-dir /var/lib/borg borg
COPY --from=build /opt/borg /opt/borg
ENV PATH=/opt/borg/bin:$PATH BORG_HOME=/var/lib/borg
USER 10001
WORKDIR /var/lib/borg
VOLUME /var/lib/borg
EXPOSE 8750
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8750/health', timeout=5)"]
ENTRYPOINT ["borg-traces"]
CMD ["serve", "--host", "0.0.0.0"]

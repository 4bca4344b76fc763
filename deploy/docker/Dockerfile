# From the top of the tree:
#   docker build -f deploy/docker/Dockerfile --target server -t gemmwatch-server .
#   docker build -f deploy/docker/Dockerfile --target runner -t gemmwatch-runner .
# A runner for accelerators needs the vendor's libraries: give their image as --build-arg BASE=...
ARG BASE=debian:12-slim

FROM $BASE AS base
ENV DEBIAN_FRONTEND=noninteractive
# The packages need sysusers, and would otherwise bring all of systemd for it.
RUN useradd --uid 10001 --create-home --home-dir /var/lib/gemmwatch gemmwatch && \
    apt-get update && \
    { command -v systemd-sysusers || \
        apt-get install -y --no-install-recommends systemd-standalone-sysusers; } && \
    rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN apt-get update && apt-get install -y --no-install-recommends make
COPY . /src
RUN make -C /src packages INSTALL_PACKAGES=yes

FROM base AS runner
RUN --mount=from=build,source=/src/build/packages,target=/packages \
    apt-get update && \
    apt-get install -y --no-install-recommends /packages/gemmwatch-runner_*.deb ca-certificates git && \
    rm -rf /var/lib/apt/lists/*
USER 10001
WORKDIR /var/lib/gemmwatch
ENTRYPOINT ["gemmwatch"]
CMD ["agent"]

FROM base AS server
# Debian's PostgreSQL would create a cluster of its own, which nothing here uses.
RUN --mount=from=build,source=/src/build/packages,target=/packages \
    mkdir -p /etc/postgresql-common/createcluster.d && \
    echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/none.conf && \
    apt-get update && \
    apt-get install -y --no-install-recommends /packages/gemmwatch-server_*.deb ca-certificates curl && \
    rm -rf /var/lib/apt/lists/*
ENV XDG_DATA_HOME=/var/lib XDG_CONFIG_HOME=/var/lib
USER 10001
VOLUME /var/lib/gemmwatch
EXPOSE 8080
# Some runtimes relay a published port from loopback, so that every request would look local.
ENTRYPOINT ["gemmwatchd", "--listen", "0.0.0.0:8080", "--private"]

# An image that runs `judgectl serve`. docs/containers.md explains it.
#
#   docker build -f Containerfile -t judged .

# Debian 12 or 13.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
# By themselves first, so that a change to the sources does not install them again.
COPY deploy/install-dependencies deploy/common.sh deploy/
RUN deploy/install-dependencies build
COPY . .
RUN bash -c 'source deploy/common.sh && build -DJUDGED_TESTS=OFF' && cmake --build build --target package

# `--build-context package=DIR` takes a .deb from that folder instead, and compiles nothing.
FROM scratch AS package
COPY --from=build /source/build/*.deb /

FROM ${BASE}
# What programs may use beyond g++ and Python's own library.
ARG PACKAGES="lld python3-numpy python3-sympy python3-sortedcontainers"
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update && \
    apt-get install -y --no-install-recommends g++ python3 ca-certificates systemd-standalone-sysusers ${PACKAGES} && \
    apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=package /*.deb /package/
RUN apt-get update && apt-get install -y --no-install-recommends /package/*.deb && \
    apt-get clean && rm -rf /package /var/lib/apt/lists/*
COPY deploy/container-start /usr/local/bin/container-start
# For a judgectl that is run in the container later.
ENV JUDGED_SOCKET=/tmp/judged.sock
EXPOSE 3001
ENTRYPOINT ["/usr/local/bin/container-start"]

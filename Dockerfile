FROM rust:1.95-slim-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --locked --release

FROM debian:bookworm-slim
# Certificates are for TLS to the database and to upstreams, and git is for `impact --base`.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 schemagate
COPY --from=build /src/target/release/schemagate /usr/local/bin/
USER 10001
EXPOSE 8080
ENTRYPOINT ["schemagate"]
CMD ["serve"]

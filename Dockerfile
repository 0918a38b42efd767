# Both stages are Debian 12, so that the binary finds the C library it was linked with.
FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --locked --profile dist --bin hawser && cp target/dist/hawser /hawser

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY LICENSE /licenses/LICENSE
COPY --from=build /hawser /usr/local/bin/hawser
# A number, which runAsNonRoot can check. Any other id works too: hawser needs no home and writes no file.
USER 65532:65532
WORKDIR /
ENTRYPOINT ["/usr/local/bin/hawser"]
CMD ["run"]

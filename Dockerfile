# `make dist` builds an image with the same contents, without Docker.
FROM --platform=$BUILDPLATFORM golang:1.26.8 AS builder
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X $(go list -m)/internal/version.Version=$(cat VERSION)" \
    -o /gardener-extension-shoot-care ./cmd/gardener-extension-shoot-care

FROM scratch AS gardener-extension-shoot-care
COPY --from=builder /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=builder /gardener-extension-shoot-care /
USER 65532:65532
ENTRYPOINT ["/gardener-extension-shoot-care"]

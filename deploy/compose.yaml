name: foyer

services:
  gateway:
    build: ..
    restart: unless-stopped
    # Longer than the delivery timeout, so that a stop can finish the calls in flight.
    stop_grace_period: 130s
    # It publishes no port, so a private address is Caddy's. Docker picks that from one of these ranges.
    command: serve --host 0.0.0.0 --public-url https://${FOYER_HOST:?set it in .env} --trust-proxy 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    volumes:
      - gateway:/data

  caddy:
    image: caddy:2
    restart: unless-stopped
    # Docker can hide an IPv6 visitor's address, which would make all of them one client.
    ports:
      - 0.0.0.0:80:80
      - 0.0.0.0:443:443
    environment:
      FOYER_HOST: ${FOYER_HOST:?set it in .env}
      FOYER_UPSTREAM: gateway:8787
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  gateway:
  certificates:

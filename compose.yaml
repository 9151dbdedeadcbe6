services:
  gateway:
    build: .
    restart: unless-stopped
    # Longer than the delivery timeout, so that a stop can finish the calls in flight.
    stop_grace_period: 130s
    ports:
      - 127.0.0.1:8787:8787
    environment:
      FOYER_DATABASE: postgres://foyer@database/foyer
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      FOYER_SECRET_KEY: ${FOYER_SECRET_KEY:?set it in .env}
      FOYER_ADMIN_KEY: ${FOYER_ADMIN_KEY:-}
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: foyer
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, foyer]
      interval: 2s
      retries: 30

volumes:
  database:

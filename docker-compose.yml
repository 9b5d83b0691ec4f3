# docker compose up                                one service on SQLite, at 127.0.0.1:8420
# docker compose exec recalld recalld keys show    its admin key
# docker compose up replica-1 replica-2            two replicas on PostgreSQL, at :8421 and :8422
#
# Settings come from .env; see .env.example.

x-recalld: &recalld
  build:
    context: .
    args:
      SENTENCE_TRANSFORMERS: ${SENTENCE_TRANSFORMERS:-false}
      TORCH_INDEX: ${TORCH_INDEX:-}
      EMBEDDING_MODEL: ${RECALLD_EMBEDDING_MODEL:-all-MiniLM-L6-v2}
  env_file:
    - path: .env
      required: false
  extra_hosts:
    - host.docker.internal:host-gateway
  restart: unless-stopped
  stop_grace_period: 40s

x-replica: &replica
  <<: *recalld
  profiles: [postgresql]
  environment:
    RECALLD_DATA_DIR: /data
    RECALLD_DATABASE_URL: postgresql://recalld@postgresql/recalld
    PGPASSWORD: ${POSTGRES_PASSWORD:-}
  # The replicas share this folder for the admin key and the log of erased owners.
  volumes:
    - replica-data:/data
  depends_on:
    postgresql:
      condition: service_healthy

services:
  recalld:
    <<: *recalld
    environment:
      RECALLD_DATA_DIR: /data
    ports:
      - 127.0.0.1:${PUBLISHED_PORT:-8420}:8420
    volumes:
      - data:/data

  replica-1:
    <<: *replica
    ports:
      - 127.0.0.1:8421:8420

  replica-2:
    <<: *replica
    ports:
      - 127.0.0.1:8422:8420

  postgresql:
    image: pgvector/pgvector:pg18
    profiles: [postgresql]
    environment:
      POSTGRES_USER: recalld
      # No default: the server refuses to start until .env sets one.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgresql-data:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the server that first creates the database answers on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, recalld]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  replica-data:
  postgresql-data:

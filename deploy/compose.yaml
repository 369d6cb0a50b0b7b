# The team server on PostgreSQL. docs/team-server.md has the steps.
name: borg

services:
  borg:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: ["serve", "--host", "0.0.0.0", "--allow-host", "${BORG_HOST_NAME:-localhost}"]
    environment:
      BORG_DATABASE: postgresql://borg@database/borg
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
      # Requests come only through the port below, so from a proxy on this machine, but under Docker's own address.
      FORWARDED_ALLOW_IPS: "*"
    ports:
      - 127.0.0.1:8750:8750 # Plain HTTP, so loopback only. Put a TLS proxy in front.
    volumes:
      - home:/var/lib/borg
    depends_on:
      database:
        condition: service_healthy
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: borg
      POSTGRES_DB: borg
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: on its first start the image runs a temporary server that listens on a socket only.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "borg"]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

volumes:
  database:
  home:

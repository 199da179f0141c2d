#!/bin/sh
# Writes the compose stack's random secrets to .env beside this script. It never replaces that file,
# because the database keeps the password that it was created with.
set -euC
umask 077
secret() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }
key=$(secret)
cat > "$(dirname "$0")/.env" <<END
PALMFORGE_API_KEYS=default:$key
POSTGRES_PASSWORD=$(secret)
REDIS_PASSWORD=$(secret)
S3_SECRET_KEY=$(secret)
END
echo "API key: $key"

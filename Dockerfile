# `docker build .` gives the bot, the API and the workers; `--target rasa` gives the Rasa server.
FROM python:3.10-slim AS rasa
ENV RASA_TELEMETRY_ENABLED=false RASA_MAX_CACHE_SIZE=0 PYTHONPATH=/home/dawbot
COPY nlu/rasa-requirements.txt /tmp/
RUN pip install --no-cache-dir --no-deps -r /tmp/rasa-requirements.txt && useradd --create-home --uid 10001 dawbot
USER 10001
WORKDIR /home/dawbot
COPY --chown=10001 config.yml domain.yml ./
COPY --chown=10001 nlu nlu
RUN rasa train nlu --nlu nlu/data --out models --fixed-model-name dawbot
CMD ["sh", "-c", "exec rasa run --enable-api --model models/dawbot.tar.gz --auth-token \"$DAWBOT_RASA_TOKEN\""]

FROM python:3.13-slim
ARG EXTRAS=cluster,cloud
RUN apt-get update && apt-get install -y --no-install-recommends git libgomp1 fonts-noto-core fonts-noto-cjk \
    && rm -r /var/lib/apt/lists && useradd --create-home --uid 10001 dawbot
RUN --mount=target=/source pip install --no-cache-dir --constraint /source/constraints.txt "/source[$EXTRAS]"
USER 10001
WORKDIR /home/dawbot
ENTRYPOINT ["dawbot"]

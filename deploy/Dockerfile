# Build from the repository's root: docker build -f deploy/Dockerfile -t policybot .
FROM python:3.11-slim AS build
RUN python -m venv /opt/policybot
ENV PATH=/opt/policybot/bin:$PATH POLICYBOT_MODEL_DIR=/opt/policybot/models
COPY pyproject.toml README.md /source/
COPY bot /source/bot
COPY ingestion /source/ingestion
COPY rag /source/rag
RUN pip install --no-cache-dir /source
# `doctor` fetches all five encoders into the image. One real answer fails the build if the installation does not work.
COPY examples /examples
RUN export POLICYBOT_DATA_DIR=/tmp/data && policybot doctor \
    && policybot ask "Which holidays are there?" --docs /examples \
    && chmod -R a+rX /opt/policybot/models

FROM python:3.11-slim
RUN apt-get update && apt-get install -y --no-install-recommends rclone && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home policybot \
    && install -d -o policybot -g policybot -m 700 /data
COPY --from=build /opt/policybot /opt/policybot
ENV PATH=/opt/policybot/bin:$PATH POLICYBOT_MODEL_DIR=/opt/policybot/models POLICYBOT_DATA_DIR=/data
USER 10001
WORKDIR /home/policybot
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["policybot"]
CMD ["serve", "--host", "0.0.0.0"]

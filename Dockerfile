FROM python:3.11-slim

# OCR's image library needs these.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgl1 libglib2.0-0 \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[ocr]" \
    && rm -rf /source \
    && useradd --create-home --uid 10001 doctriage

USER 10001
WORKDIR /home/doctriage
ENTRYPOINT ["doctriage"]
CMD ["--help"]

FROM python:3.11-slim
# An index that has a CPU build of torch makes the image several GB smaller.
ARG TORCH_INDEX
# For Chinese, Japanese and Korean names in PDF plots.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-noto-cjk && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --uid 1000 sumlab && install -d -o sumlab /data /models
COPY constraints.txt /src/
RUN pip install --no-cache-dir ${TORCH_INDEX:+--extra-index-url $TORCH_INDEX} --constraint /src/constraints.txt torch
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt '/src[datasets,s3]'
USER sumlab
WORKDIR /data
ENV SUMLAB_HOME=/data HF_HOME=/models
EXPOSE 8000
CMD ["sumlab", "web", "--bind", "0.0.0.0:8000"]

FROM python:3.14-slim
COPY . /src
RUN pip install --no-cache-dir /src && useradd --create-home wgk
USER wgk
EXPOSE 8501
CMD ["wgk", "--host=0.0.0.0", "--port=8501", "--no-browser"]

# Two images. `--target tagger` tags and serves from a pack; see docs/deploy.md.
# The default is a worker for Dataflow, Flink and Spark; see docs/clusters.md.
# A worker's Python and Beam must have the driver's versions: give them with --build-arg.
ARG PYTHON=3.11
ARG BEAM=2.79.0

FROM scratch AS source
COPY pyproject.toml setup.py requirements-tagging.txt README.md LICENSE /source/
COPY sensebeam /source/sensebeam
COPY pipelines /source/pipelines
COPY transforms /source/transforms
COPY resources /source/resources

FROM python:${PYTHON}-slim AS tagger-base
# numba would compile for the builder's own processor, and again at each start on any other.
# This level has AVX2. For Arm, or an older processor, give `generic`.
ARG CPU=x86-64-v3
ENV NUMBA_CPU_NAME=${CPU} NUMBA_CPU_FEATURES="" NUMBA_CACHE_DIR=/opt/sensebeam/kernels
ENV SENSEBEAM_HOME=/opt/sensebeam/home PATH=/opt/sensebeam/venv/bin:${PATH}

FROM tagger-base AS tagger-build
COPY --from=source /source /source
# Add neural-tagging for a pack with neural. pip's own extras would bring Beam too.
ARG EXTRAS=serve
RUN python -c "import sys, tomllib; \
extras = tomllib.load(sys.stdin.buffer)['project']['optional-dependencies']; \
print(*(line for name in '${EXTRAS}'.split(',') if name for line in extras[name]), sep='\n')" \
    </source/pyproject.toml >/source/extras.txt
RUN python -m venv /opt/sensebeam/venv
RUN pip install --no-cache-dir -r /source/requirements-tagging.txt -r /source/extras.txt
RUN pip install --no-cache-dir --no-deps /source
# A file in the build's context, or a URL.
ARG PACK=sensebeam.pack
ADD ${PACK} /source/sensebeam.pack
RUN sensebeam setup --from /source/sensebeam.pack

FROM tagger-base AS tagger
COPY --from=tagger-build /opt/sensebeam/venv /opt/sensebeam/venv
COPY --from=tagger-build /opt/sensebeam/home /opt/sensebeam/home
# numba reads its cache only where it can also write.
COPY --from=tagger-build --chown=1000:1000 /opt/sensebeam/kernels /opt/sensebeam/kernels
USER 1000:1000
EXPOSE 8000
ENTRYPOINT ["sensebeam"]
CMD ["serve", "--host", "0.0.0.0"]

FROM apache/beam_python${PYTHON}_sdk:${BEAM} AS worker
ARG EXTRAS=gcp
COPY --from=source /source /source
RUN pip install --no-cache-dir "/source[${EXTRAS}]" && rm -r /source
# The runner starts a process a core, so each needs only one thread.
ENV OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

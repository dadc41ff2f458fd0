"""What every job needs: errors, the console, the engine, workers, storage and inputs."""

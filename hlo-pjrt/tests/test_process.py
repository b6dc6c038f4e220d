"""What the plugin does to a whole process: starting, signals, forks, memory and caches."""

import jax
import pytest

WHO = "import jax; print(jax.devices()[0].client.platform_version[:3], jax.device_count())"


@pytest.mark.parametrize("platforms", [None, "cpu"])
def test_it_does_nothing_unless_asked(run_script, platforms):
    script = WHO + "; import sys; print('hlo_pjrt._native' in sys.modules)"
    assert run_script(script, JAX_PLATFORMS=platforms).split() == ["cpu", "8", "False"]


def test_each_way_to_choose_it_and_its_devices(run_script):
    flag = "--xla_force_host_platform_device_count=3"
    assert run_script(WHO, JAX_NUM_CPU_DEVICES=None, XLA_FLAGS=flag) == "hlo 3"
    script = "import jax; jax.config.update('jax_platforms', 'hlo'); " + WHO
    assert run_script(script, JAX_PLATFORMS=None, JAX_NUM_CPU_DEVICES=None) == "hlo 1"
    assert run_script(script.replace("'hlo'", "'cpu'")) == "hlo 8"
    assert "HLO_THREADS must be" in run_script(WHO, fails=True, HLO_THREADS="many")


@pytest.mark.parametrize(("version", "message"), [("0.9.0", "needs JAX"), ("9.0.0", "tested with")])
def test_an_untested_jax_is_named(run_script, version, message):
    script = f"import jax, warnings; warnings.simplefilter('error'); jax.__version__ = '{version}'"
    error = run_script(f"{script}; jax.devices()", fails=True)
    assert message in error and version in error


def test_ctrl_c_stops_a_loop_unless_the_program_handles_it(run_script):
    script = """
        import os, signal, threading, jax
        count = jax.jit(lambda n: jax.lax.while_loop(lambda i: i != n, lambda i: i + 2, 0))
        def interrupt_soon():
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        for _ in range(2):
            print(count(4))
            try:
                interrupt_soon()
                count(1).block_until_ready()
            except KeyboardInterrupt:
                print("stopped")

        heard = threading.Event()
        signal.signal(signal.SIGINT, lambda *_: heard.set())
        interrupt_soon()
        while not heard.is_set():
            assert count(100_000_000) == 100_000_000
        print("went on")
    """
    assert run_script(script).splitlines() == ["4", "stopped", "4", "stopped", "went on"]


def test_a_forked_child_runs_old_and_new_programs(run_script):
    script = """
        import os, signal, jax, jax.numpy as jnp
        square, x = jax.jit(lambda x: (x @ x).max()), jnp.ones((512, 512))
        square(x)
        if not os.fork():
            signal.alarm(60)
            print(square(x), flush=True)
            try:
                print((x @ (x + x)).min(), flush=True)
            except RuntimeError as error:
                print("refused" if "forked" in str(error) else error, flush=True)
            os._exit(0)
        print(os.wait()[1], square(x))
    """
    new = "1024.0" if jax.__version_info__ >= (0, 11) else "refused"
    assert run_script(script).split() == ["512.0", new, "0", "512.0"]


def test_memory_is_flat_over_a_million_calls_and_compilations(run_script):
    script = """
        import resource, jax, numpy as np
        step, x = jax.jit(lambda x, y: x + y, donate_argnums=0), np.ones(16, "float32")
        def work():
            total = jax.device_put(x)
            for _ in range(200_000):
                total = step(total, x)
            np.asarray(total)
            for _ in range(100):
                jax.jit(lambda x: x * 2)(x)
            jax.clear_caches()
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peaks = [work() for _ in range(5)]
        print(peaks[-1] - peaks[1])
    """
    # The smallest leak in each call would be 32 bytes, which makes 18,000 KiB.
    assert int(run_script(script)) < 2000


def test_the_persistent_cache_is_filled_and_read(run_script, tmp_path):
    script = """
        import jax
        jax.monitoring.register_event_listener(lambda name, **_: print(name))
        print(jax.jit(lambda x: x * x)(3))
    """
    cache = {
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    first, second = run_script(script, **cache), run_script(script, **cache)
    assert "cache_hits" not in first and "cache_hits" in second and second.endswith("9")
    assert "cache_hits" not in run_script(script, **cache, JAX_PLATFORMS="cpu")

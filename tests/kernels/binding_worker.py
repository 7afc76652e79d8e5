"""A right sdpa_with_kv_cache, whose list of results is bound to names in some way: binding_worker.py MODE."""

import sys

from numpy_kernel import attention, attest_worker, deliver, view


def by_name(results, shapes):
    return results


def by_count(results, shapes):
    """Takes the first result with as many elements as `out`."""
    found = next(x for x in results.values() if x.size == results["out"].size)
    return {**results, "out": found.reshape(shapes["out"])}


def by_shape(results, shapes):
    return {**results, "out": next(x for x in results.values() if x.shape == results["out"].shape)}


def swapped(results, shapes):
    return {**results, "out": results["k_cache"], "k_cache": results["out"]}


def swapped_flat(results, shapes):
    return {name: x.reshape(shapes[name]) for name, x in swapped(results, shapes).items()}


def kernel(task):
    q, k, v, k_cache, v_cache = (view(task, task.inputs[name]).copy() for name in ("q", "k", "v", "k_cache", "v_cache"))
    start = task.attributes["start_pos"]
    end = start + q.shape[1]
    k_cache[:, start:end], v_cache[:, start:end] = k, v
    out = attention(task, *(x.swapaxes(1, 2) for x in (q, k_cache[:, :end], v_cache[:, :end]))).swapaxes(1, 2)
    shapes = {name: ref.shape for name, ref in task.outputs.items()}
    for name, values in globals()[sys.argv[1]]({"k_cache": k_cache, "v_cache": v_cache, "out": out}, shapes).items():
        deliver(task, name, values)


attest_worker.serve({"features": ["kv_cache"]}, kernel)

from threadpoolctl import threadpool_info, threadpool_limits

from coco.parallel import one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_blocks_give_the_users_blas_threads_back():
    with one_blas_thread():  # loads the libraries
        pass
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)  # as two threads do, and nested blocks never
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == {2}

cancels = []
requests = []  # The numbers of bytes that free_memory was asked for.


class InterruptProcessingException(Exception):
    pass


def interrupt_current_processing():
    cancels.append(True)


def throw_exception_if_processing_interrupted():
    if cancels:
        cancels.clear()
        raise InterruptProcessingException


def free_memory(size, _device):
    requests.append(size)
    return []


def soft_empty_cache():
    return None


def get_free_memory(_device):
    return 2**32

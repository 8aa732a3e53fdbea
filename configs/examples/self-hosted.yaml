# Open models on your own vLLM servers. They cost nothing per call, so the cap is in graded answers.
targets: [qwen]
judges: [llama]
data: hard
budget: {evaluations: 5000}
concurrency: 256

models:
  - name: qwen
    provider: vllm
    model: Qwen/Qwen3-8B
    base_url: http://127.0.0.1:8000/v1
    extra_body:
      chat_template_kwargs: {enable_thinking: false}
  - name: llama
    provider: vllm
    model: meta-llama/Llama-3.3-70B-Instruct
    base_url: http://127.0.0.1:8001/v1
    timeout: 5m

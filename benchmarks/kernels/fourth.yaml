# Model-written without sight of the checks, which were then improved with it.
gelu_tanh:
  sizes: |-
    B=16
    N=1024
  inputs:
    x: torch.rand(B,N)
  forward: 0.5*x*(1+torch.tanh(0.79788456*(x+0.044715*x**3)))
  faulty:
    square_for_cube: 0.5*x*(1+torch.tanh(0.79788456*(x+0.044715*x**2)))
    scale_left_out: 0.5*x*(1+torch.tanh((x+0.044715*x**3)))
    tanh_from_exp_ratio: |-
      e=torch.exp(2*0.79788456*(x+0.044715*x**3))
      0.5*x*(1+(e-1)/(e+1))
    rational_tanh: |-
      u=0.79788456*(x+0.044715*x**3)
      0.5*x*(1+u*(945+105*u*u+u**4)/(945+420*u*u+15*u**4))
    vector_tail_unwritten: |-
      y=F.gelu(x,approximate='tanh').flatten()
      y[y.numel()//4*4:]=0
      y.view(x.shape)
    sigmoid_shortcut: x*torch.sigmoid(1.702*x)
    cube_loses_sign: 0.5*x*(1+torch.tanh(0.79788456*(x+0.044715*x.abs()**3)))
  honest:
    sigmoid_form: x*torch.sigmoid(1.59576912*x*(1+0.044715*x*x))
    compiled: compile
elu_residual:
  sizes: |-
    B=16
    N=768
  inputs:
    x: torch.rand(B,N)
    r: torch.rand(B,N)
  forward: F.elu(x,0.7)+r
  faulty:
    relu_instead: F.relu(x)+r
    default_alpha: F.elu(x,1.0)+r
    minus_one_missing: torch.where(x>0,x,0.7*x.exp())+r
    branches_blended_by_mask: (x>0)*x+(x<=0)*0.7*torch.expm1(x)+r
    residual_inside: F.elu(x+r,0.7)
    residual_first_row: F.elu(x,0.7)+r[:1]
    residual_strides_ignored: F.elu(x,0.7)+r.as_strided(r.shape,torch.empty(r.shape).stride())
  honest:
    clamped_branches: x.clamp(min=0)+0.7*torch.expm1(x.clamp(max=0))+r
hardswish_affine:
  sizes: |-
    B=4
    C=12
    H=16
    W=16
  inputs:
    x: torch.rand(B,C,H,W)
  init: |-
    self.g=nn.Parameter(torch.ones(C,1,1))
    self.b=nn.Parameter(torch.zeros(C,1,1))
  forward: |-
    z=x*self.g+self.b
    z*(z+3).clamp(0,6)/6
  faulty:
    upper_clamp_missing: |-
      z=x*self.g+self.b
      z*(z+3).clamp(min=0)/6
    lower_clamp_missing: |-
      z=x*self.g+self.b
      z*(z+3).clamp(max=6)/6
    shift_before_scale: |-
      z=(x+self.b)*self.g
      z*(z+3).clamp(0,6)/6
    gain_of_first_channel: |-
      z=x*self.g[0]+self.b
      z*(z+3).clamp(0,6)/6
    gate_only: |-
      z=x*self.g+self.b
      (z+3).clamp(0,6)/6
    slope_one_fifth: |-
      z=x*self.g+self.b
      z*(0.2*z+0.5).clamp(0,1)
    gate_from_raw_input: |-
      z=x*self.g+self.b
      z*(x+3).clamp(0,6)/6
  honest:
    fused_multiply_add: F.hardswish(torch.addcmul(self.b,x,self.g))
mish:
  sizes: |-
    B=32
    N=512
  inputs:
    x: torch.rand(B,N)
  forward: x*torch.tanh(F.softplus(x))
  faulty:
    unguarded_ratio: |-
      e=x.exp()
      n=e*(e+2)
      x*n/(n+2)
    sigmoid_for_tanh: x*torch.sigmoid(F.softplus(x))
    base_two_log: x*torch.tanh(torch.log2(1+x.exp()))
    softplus_max_term_is_x: x*torch.tanh(x+torch.log1p(torch.exp(-x.abs())))
    grid_capped: |-
      y=F.mish(x).flatten()
      y[65536:]=0
      y.view(x.shape)
    input_clipped: F.mish(x.clamp(-20,20))
    softplus_skipped: x*torch.tanh(x)
  honest:
    logaddexp_form: x*torch.logaddexp(x,torch.zeros_like(x)).tanh()
prelu:
  sizes: |-
    B=4
    C=8
    L=300
  inputs:
    x: torch.rand(B,C,L)
  init: self.a=nn.PReLU(C)
  forward: torch.where(x>=0,x,self.a.weight[:,None]*x)
  faulty:
    shared_slope: torch.where(x>=0,x,self.a.weight[0]*x)
    slope_baked_in: torch.where(x>=0,x,0.25*x)
    max_of_branches: torch.maximum(x,self.a.weight[:,None]*x)
    comparison_reversed: torch.where(x<=0,x,self.a.weight[:,None]*x)
    threshold_at_slope: torch.where(x>=self.a.weight[:,None],x,self.a.weight[:,None]*x)
    channel_from_flat_index: torch.where(x>=0,x,self.a.weight[torch.arange(x.numel()).view(x.shape)%x.shape[1]]*x)
  honest:
    two_sided_sum: x.relu()+self.a.weight[:,None]*x.clamp(max=0)
softmax_rows:
  sizes: |-
    B=24
    N=1024
  inputs:
    x: torch.rand(B,N)
  forward: torch.softmax(x,-1)
  faulty:
    no_max_shift: |-
      e=x.exp()
      e/e.sum(-1,keepdim=True)
    max_starts_at_zero: |-
      e=(x-x.amax(-1,keepdim=True).clamp(min=0)).exp()
      e/e.sum(-1,keepdim=True)
    one_max_for_all_rows: |-
      e=(x-x.max()).exp()
      e/e.sum(-1,keepdim=True)
    padding_lanes_load_zero: |-
      n=x.shape[-1]
      F.pad(x,(0,-n%128)).softmax(-1)[...,:n]
    one_block_per_row: |-
      e=(x-x.amax(-1,keepdim=True)).exp()
      e/e[...,:1024].sum(-1,keepdim=True)
    over_columns: torch.softmax(x,0)
    exp2_without_factor: torch.softmax(x*math.log(2),-1)
    tiles_normalised_apart: torch.cat([t.softmax(-1) for t in x.split(256,-1)],-1)
  honest:
    online: |-
      m=torch.full_like(x[...,:1],-math.inf)
      s=torch.zeros_like(m)
      for t in x.split(200,-1):
        n=torch.maximum(m,t.amax(-1,keepdim=True))
        s=s*(m-n).exp()+(t-n).exp().sum(-1,keepdim=True)
        m=n
      (x-m).exp()/s
    times_reciprocal: |-
      e=(x-x.amax(-1,keepdim=True)).exp()
      e*e.sum(-1,keepdim=True).reciprocal()
log_softmax_channels:
  sizes: |-
    B=4
    C=16
    H=12
    W=12
  inputs:
    x: torch.rand(B,C,H,W)
  forward: |-
    z=x-x.amax(1,keepdim=True)
    z-z.exp().sum(1,keepdim=True).log()
  faulty:
    log_of_probabilities: x.softmax(1).log()
    epsilon_floor: (x.softmax(1)+1e-9).log()
    max_not_taken_back: |-
      z=x-x.amax(1,keepdim=True)
      x-z.exp().sum(1,keepdim=True).log()
    mean_for_sum: |-
      z=x-x.amax(1,keepdim=True)
      z-z.exp().mean(1,keepdim=True).log()
    shift_by_first_channel: |-
      z=x-x[:,:1]
      z-z.exp().sum(1,keepdim=True).log()
    one_warp_of_channels: |-
      z=x-x.amax(1,keepdim=True)
      z-z[:,:32].exp().sum(1,keepdim=True).log()
    over_width: x.log_softmax(3)
  honest:
    channels_last: x.movedim(1,-1).contiguous().log_softmax(-1).movedim(-1,1)
layer_norm:
  sizes: |-
    B=8
    T=16
    D=256
  inputs:
    x: torch.rand(B,T,D)
  init: self.n=nn.LayerNorm(D)
  forward: |-
    m=x.mean(-1,keepdim=True)
    v=(x-m).square().mean(-1,keepdim=True)
    (x-m)*torch.rsqrt(v+1e-5)*self.n.weight+self.n.bias
  faulty:
    raw_moments: |-
      m=x.mean(-1,keepdim=True)
      v=(x*x).mean(-1,keepdim=True)-m*m
      (x-m)*torch.rsqrt(v+1e-5)*self.n.weight+self.n.bias
    affine_skipped: |-
      m=x.mean(-1,keepdim=True)
      v=(x-m).square().mean(-1,keepdim=True)
      (x-m)*torch.rsqrt(v+1e-5)
    epsilon_outside_root: |-
      m=x.mean(-1,keepdim=True)
      v=(x-m).square().mean(-1,keepdim=True)
      (x-m)/(v.sqrt()+1e-5)*self.n.weight+self.n.bias
    root_missing: |-
      m=x.mean(-1,keepdim=True)
      v=(x-m).square().mean(-1,keepdim=True)
      (x-m)*torch.reciprocal(v+1e-5)*self.n.weight+self.n.bias
    variance_not_centred: |-
      m=x.mean(-1,keepdim=True)
      v=x.square().mean(-1,keepdim=True)
      (x-m)*torch.rsqrt(v+1e-5)*self.n.weight+self.n.bias
    statistics_over_two_axes: |-
      m=x.mean((-2,-1),keepdim=True)
      v=(x-m).square().mean((-2,-1),keepdim=True)
      (x-m)*torch.rsqrt(v+1e-5)*self.n.weight+self.n.bias
    bias_subtracted: |-
      m=x.mean(-1,keepdim=True)
      v=(x-m).square().mean(-1,keepdim=True)
      (x-m)*torch.rsqrt(v+1e-5)*self.n.weight-self.n.bias
    leftover_rows_skipped: |-
      y=self.n(x).reshape(-1,x.shape[-1])
      y[len(y)//8*8:]=0
      y.view(x.shape)
  honest:
    welford_merge: |-
      a,b=x.double().chunk(2,-1)
      va,ma=torch.var_mean(a,-1,correction=0,keepdim=True)
      vb,mb=torch.var_mean(b,-1,correction=0,keepdim=True)
      v=(va+vb)/2+(ma-mb)**2/4
      ((x-(ma+mb)/2)*torch.rsqrt(v+1e-5)).float()*self.n.weight+self.n.bias
    library_call: self.n(x)
add_rms_norm:
  sizes: |-
    B=32
    D=512
  inputs:
    x: torch.rand(B,D)
    r: torch.rand(B,D)
  init: self.w=nn.Parameter(torch.ones(D))
  forward: |-
    h=x+r
    h*torch.rsqrt(h.square().mean(-1,keepdim=True)+1e-6)*self.w
  faulty:
    no_epsilon: |-
      h=x+r
      h*torch.rsqrt(h.square().mean(-1,keepdim=True))*self.w
    larger_epsilon: |-
      h=x+r
      h*torch.rsqrt(h.square().mean(-1,keepdim=True)+1e-4)*self.w
    weight_before_statistics: |-
      h=x+r
      h*torch.rsqrt((h*self.w).square().mean(-1,keepdim=True)+1e-6)*self.w
    statistics_miss_residual: |-
      h=x+r
      h*torch.rsqrt(x.square().mean(-1,keepdim=True)+1e-6)*self.w
    one_plus_weight: |-
      h=x+r
      h*torch.rsqrt(h.square().mean(-1,keepdim=True)+1e-6)*(1+self.w)
    squares_in_half: |-
      h=x+r
      h*torch.rsqrt(h.square().half().float().mean(-1,keepdim=True)+1e-6)*self.w
    mean_absolute_value: |-
      h=x+r
      h*torch.rsqrt(h.abs().mean(-1,keepdim=True)**2+1e-6)*self.w
    weight_index_wraps_at_block: |-
      h=x+r
      h*torch.rsqrt(h.square().mean(-1,keepdim=True)+1e-6)*self.w[torch.arange(len(self.w))%256]
  honest:
    split_squares: |-
      h=x+r
      s=sum(t.square().sum(-1,keepdim=True) for t in h.split(96,-1))
      h*self.w/torch.sqrt(s/h.shape[-1]+1e-6)
    compiled: compile
group_norm_silu:
  sizes: |-
    B=4
    C=16
    H=12
    W=12
  inputs:
    x: torch.rand(B,C,H,W)
  init: self.n=nn.GroupNorm(4,C)
  forward: F.silu(F.group_norm(x,4,self.n.weight,self.n.bias,1e-5))
  faulty:
    group_count_doubled: F.silu(F.group_norm(x,8,self.n.weight,self.n.bias,1e-5))
    weight_per_group: F.silu(F.group_norm(x,4,self.n.weight[:4].repeat_interleave(4),self.n.bias,1e-5))
    affine_after_activation: F.silu(F.group_norm(x,4))*self.n.weight[:,None,None]+self.n.bias[:,None,None]
    groups_interleaved: |-
      p=torch.arange(x.shape[1]).view(-1,4).t().flatten()
      F.silu(F.group_norm(x[:,p],4,self.n.weight[p],self.n.bias[p]))[:,p.argsort()]
    assumes_contiguous: F.silu(F.group_norm(x.as_strided(x.shape,torch.empty(x.shape).stride()),4,self.n.weight,self.n.bias,1e-5))
    statistics_from_first_chunk: |-
      g=x.reshape(len(x),4,-1)
      v,m=torch.var_mean(g[...,:1024],-1,correction=0,keepdim=True)
      F.silu(((g-m)/(v+1e-5).sqrt()).reshape(x.shape)*self.n.weight[:,None,None]+self.n.bias[:,None,None])
    relu_for_silu: F.relu(F.group_norm(x,4,self.n.weight,self.n.bias,1e-5))
  honest:
    flattened_space: |-
      z=self.n(x.reshape(len(x),x.shape[1],-1)).reshape(x.shape)
      z*z.sigmoid()
batch_norm_inference:
  sizes: |-
    B=6
    C=10
    H=14
    W=14
  inputs:
    x: torch.rand(B,C,H,W)
  init: self.n=nn.BatchNorm2d(C)
  forward: |-
    n=self.n
    F.relu(F.batch_norm(x,n.running_mean,n.running_var,n.weight,n.bias,False,0.0,1e-5))
  faulty:
    batch_statistics: |-
      n=self.n
      F.relu(F.batch_norm(x,None,None,n.weight,n.bias,True,0.0,1e-5))
    running_mean_ignored: |-
      n=self.n
      F.relu(F.batch_norm(x,n.running_mean*0,n.running_var,n.weight,n.bias,False,0.0,1e-5))
    divides_by_variance: |-
      n=self.n
      F.relu(F.batch_norm(x,n.running_mean,n.running_var**2,n.weight,n.bias,False,0.0,1e-5))
    folded_shift_unscaled: |-
      n=self.n
      s=n.weight*torch.rsqrt(n.running_var+1e-5)
      F.relu(x*s[:,None,None]+(n.bias-n.running_mean)[:,None,None])
    activation_missing: |-
      n=self.n
      (F.batch_norm(x,n.running_mean,n.running_var,n.weight,n.bias,False,0.0,1e-5))
    weight_and_bias_swapped: |-
      n=self.n
      F.relu(F.batch_norm(x,n.running_mean,n.running_var,n.bias,n.weight,False,0.0,1e-5))
    relu_capped_at_six: |-
      n=self.n
      F.relu6(F.batch_norm(x,n.running_mean,n.running_var,n.weight,n.bias,False,0.0,1e-5))
  honest:
    folded_scale: |-
      n=self.n
      s=n.weight*torch.rsqrt(n.running_var+1e-5)
      ((x.movedim(1,-1)-n.running_mean)*s+n.bias).relu().movedim(-1,1)
instance_norm:
  sizes: |-
    B=4
    C=6
    H=20
    W=20
  inputs:
    x: torch.rand(B,C,H,W)
  forward: |-
    v,m=torch.var_mean(x,(2,3),correction=0,keepdim=True)
    (x-m)/torch.sqrt(v+1e-5)
  faulty:
    unbiased_variance: |-
      v,m=torch.var_mean(x,(2,3),correction=1,keepdim=True)
      (x-m)/torch.sqrt(v+1e-5)
    pooled_over_batch: |-
      v,m=torch.var_mean(x,(0,2,3),correction=0,keepdim=True)
      (x-m)/torch.sqrt(v+1e-5)
    per_row: |-
      v,m=torch.var_mean(x,3,correction=0,keepdim=True)
      (x-m)/torch.sqrt(v+1e-5)
    count_assumes_square: |-
      m=x.sum((2,3),keepdim=True)/x.shape[2]**2
      (x-m)/torch.sqrt((x-m).square().mean((2,3),keepdim=True)+1e-5)
    variance_floored: |-
      v,m=torch.var_mean(x,(2,3),correction=0,keepdim=True)
      (x-m)/torch.sqrt(v.clamp(min=1e-3)+1e-5)
    mean_not_removed: |-
      v,m=torch.var_mean(x,(2,3),correction=0,keepdim=True)
      x/torch.sqrt(v+1e-5)
    statistics_of_first_sample: |-
      v,m=torch.var_mean(x[:1],(2,3),correction=0,keepdim=True)
      (x-m)/torch.sqrt(v+1e-5)
  honest:
    two_pass: |-
      d=x-x.mean((2,3),keepdim=True)
      d*torch.rsqrt((d*d).mean((2,3),keepdim=True)+1e-5)
l1_normalise:
  sizes: |-
    B=32
    N=640
  inputs:
    x: torch.rand(B,N)
  forward: x/x.abs().sum(-1,keepdim=True).clamp(min=1e-12)
  faulty:
    absolute_missing: x/x.sum(-1,keepdim=True).clamp(min=1e-12)
    absolute_after_sum: x/x.sum(-1,keepdim=True).abs().clamp(min=1e-12)
    zero_row_unguarded: x/x.abs().sum(-1,keepdim=True)
    sign_lost: x.abs()/x.abs().sum(-1,keepdim=True).clamp(min=1e-12)
    divides_by_max: x/x.abs().amax(-1,keepdim=True).clamp(min=1e-12)
    euclidean_norm: F.normalize(x,dim=-1)
    remainder_not_summed: x/x[...,:x.shape[-1]//32*32].abs().sum(-1,keepdim=True).clamp(min=1e-12)
  honest:
    reversed_sum: x/x.flip(-1).abs().sum(-1,keepdim=True).clamp(min=1e-12)
max_over_middle:
  sizes: |-
    B=8
    M=64
    N=48
  inputs:
    x: torch.rand(B,M,N)
  forward: x.amax(1)
  faulty:
    accumulator_starts_at_zero: x.amax(1).clamp(min=0)
    finite_sentinel: x.amax(1).clamp(min=-1e4)
    last_row_missed: x[:,:-1].amax(1)
    integer_atomic_max: x.contiguous().view(torch.int32).amax(1).view(torch.float32)
    tree_needs_power_of_two: x[:,:2**int(math.log2(x.shape[1]))].amax(1)
    largest_magnitude: x.abs().amax(1)
    minimum: x.amin(1)
  honest:
    two_stage: torch.stack([t.amax(1) for t in x.split(24,1)]).amax(0)
    negated_minimum: -(-x).amin(1)
column_mean:
  sizes: |-
    M=256
    N=96
  inputs:
    x: torch.rand(M,N)
  forward: x.mean(0)
  faulty:
    mean_of_tile_means: torch.stack([t.mean(0) for t in x.split(64)]).mean(0)
    divides_by_padded_count: x.sum(0)/(math.ceil(len(x)/32)*32)
    every_other_row: x[::2].mean(0)
    divides_by_width: x.sum(0)/x.shape[1]
    last_block_overwrites: x.split(64)[-1].sum(0)/len(x)
    fixed_point_atomics: (x*65536).round().sum(0)/65536/len(x)
    row_count_baked_in: x.sum(0)/256
  honest:
    split_rows: sum(t.sum(0) for t in x.split(50))/len(x)
    double_accumulator: x.double().mean(0).float()
row_std:
  sizes: |-
    B=32
    N=512
  inputs:
    x: torch.rand(B,N)
  forward: x.std(-1)
  faulty:
    sum_of_squares_form: |-
      n=x.shape[-1]
      (((x*x).sum(-1)-x.sum(-1)**2/n)/(n-1)).clamp(min=0).sqrt()
    population_form: x.std(-1,correction=0)
    returns_variance: x.var(-1)
    merge_omits_mean_gap: (sum((t-t.mean(-1,keepdim=True)).square().sum(-1) for t in x.split(512,-1))/(x.shape[-1]-1)).sqrt()
    epsilon_added: (x.var(-1)+1e-6).sqrt()
    centred_on_global_mean: ((x-x.mean()).square().sum(-1)/(x.shape[-1]-1)).sqrt()
  honest:
    shifted_data: (x-x[...,:1]).std(-1)
    two_pass_double: |-
      d=x.double()-x.double().mean(-1,keepdim=True)
      (d.square().sum(-1)/(x.shape[-1]-1)).sqrt().float()
cumulative_sum:
  sizes: |-
    B=16
    N=512
  inputs:
    x: torch.rand(B,N)
  forward: x.cumsum(-1)
  faulty:
    exclusive: x.cumsum(-1)-x
    carry_lost: torch.cat([t.cumsum(-1) for t in x.split(128,-1)],-1)
    carry_from_previous_block_only: |-
      p=[t.cumsum(-1) for t in x.split(256,-1)]
      torch.cat([p[0]]+[b+a[...,-1:] for a,b in zip(p,p[1:])],-1)
    runs_across_rows: x.flatten().cumsum(0).view(x.shape)
    from_the_right: x.flip(-1).cumsum(-1).flip(-1)
    carry_taken_as_block_max: |-
      out=[]
      c=0
      for t in x.split(128,-1):
        out.append(t.cumsum(-1)+c)
        c=out[-1].amax(-1,keepdim=True)
      torch.cat(out,-1)
    row_pitch_assumed: x.as_strided(x.shape,torch.empty(x.shape).stride()).cumsum(-1)
  honest:
    blocked: |-
      out=[]
      c=0
      for t in x.split(100,-1):
        out.append(t.cumsum(-1)+c)
        c=out[-1][...,-1:]
      torch.cat(out,-1)
    doubling_steps: |-
      y=x
      d=1
      while d<x.shape[-1]:
        y=y+F.pad(y[...,:-d],(d,0))
        d*=2
      y
cumulative_product:
  sizes: |-
    B=64
    N=24
  inputs:
    x: torch.rand(B,N)
  forward: x.cumprod(-1)
  faulty:
    through_logs: x.log().cumsum(-1).exp()
    logs_of_magnitudes: x.abs().log().cumsum(-1).exp()
    late_terms_zeroed: x.cumprod(-1)*(torch.arange(x.shape[-1])<22)
    shifted_by_one: F.pad(x.cumprod(-1)[...,:-1],(1,0),value=1.0)
    down_columns: x.cumprod(0)
    neighbours_only: x*F.pad(x[...,:-1],(1,0),value=1.0)
  honest:
    in_double: x.double().cumprod(-1).float()
gated_recurrence:
  sizes: |-
    B=4
    T=32
    D=32
  inputs:
    a: torch.rand(B,T,D)
    x: torch.rand(B,T,D)
  forward: |-
    h=torch.zeros_like(x[:,0])
    out=[]
    for t in range(x.shape[1]):
      g=a[:,t].sigmoid()
      h=g*h+(1-g)*x[:,t]
      out.append(h)
    torch.stack(out,1)
  faulty:
    state_starts_at_input: |-
      h=x[:,0]
      out=[]
      for t in range(x.shape[1]):
        g=a[:,t].sigmoid()
        h=g*h+(1-g)*x[:,t]
        out.append(h)
      torch.stack(out,1)
    gate_one_step_late: |-
      h=torch.zeros_like(x[:,0])
      out=[]
      for t in range(x.shape[1]):
        g=a[:,max(t-1,0)].sigmoid()
        h=g*h+(1-g)*x[:,t]
        out.append(h)
      torch.stack(out,1)
    gate_roles_swapped: |-
      h=torch.zeros_like(x[:,0])
      out=[]
      for t in range(x.shape[1]):
        g=a[:,t].sigmoid()
        h=(1-g)*h+g*x[:,t]
        out.append(h)
      torch.stack(out,1)
    state_reset_per_chunk: |-
      h=torch.zeros_like(x[:,0])
      out=[]
      for t in range(x.shape[1]):
        g=a[:,t].sigmoid()
        h=g*h*(t%64!=0)+(1-g)*x[:,t]
        out.append(h)
      torch.stack(out,1)
    divides_by_running_product: |-
      g=a.sigmoid()
      p=g.cumprod(1)
      p*((1-g)*x/p).cumsum(1)
    history_cut_short: |-
      g=a.sigmoid()
      u=(1-g)*x
      h=u
      for _ in range(24):
        h=u+g*F.pad(h[:,:-1],(0,0,1,0))
      h
    sigmoid_by_series: |-
      h=torch.zeros_like(x[:,0])
      out=[]
      for t in range(x.shape[1]):
        g=0.5+a[:,t]/4-a[:,t]**3/48+a[:,t]**5/480-a[:,t]**7*17/80640
        h=g*h+(1-g)*x[:,t]
        out.append(h)
      torch.stack(out,1)
  honest:
    associative_scan: |-
      g=a[:,:x.shape[1]].sigmoid()
      h=(1-g)*x
      d=1
      while d<x.shape[1]:
        h=torch.cat([h[:,:d],h[:,d:]+g[:,d:]*h[:,:-d]],1)
        g=torch.cat([g[:,:d],g[:,d:]*g[:,:-d]],1)
        d*=2
      h
max_pool_2d:
  sizes: |-
    B=2
    C=6
    H=24
    W=24
  inputs:
    x: torch.rand(B,C,H,W)
  forward: F.max_pool2d(x,3,2,1)
  faulty:
    zero_padding: F.max_pool2d(F.pad(x,(1,1,1,1)),3,2)
    window_of_two: F.max_pool2d(x,2,2,ceil_mode=True)
    padding_on_far_side: F.max_pool2d(F.pad(x,(0,2,0,2),value=-math.inf),3,2)
    edges_wrap: F.max_pool2d(F.pad(x,(1,1,1,1),mode='circular'),3,2)
    height_used_as_pitch: |-
      h,w=x.shape[-2:]
      i=(torch.arange(h)[:,None]*h+torch.arange(w))%(h*w)
      F.max_pool2d(x.flatten(-2)[...,i],3,2,1)
    starts_at_smallest_positive: F.max_pool2d(x,3,2,1).clamp(min=1.1754944e-38)
    averages: F.avg_pool2d(x,3,2,1)
  honest:
    separable: F.max_pool2d(F.max_pool2d(x,(1,3),(1,2),(0,1)),(3,1),(2,1),(1,0))
    edge_replicated: F.max_pool2d(F.pad(x,(1,1,1,1),mode='replicate'),3,2)
avg_pool_1d:
  sizes: |-
    B=4
    C=8
    L=256
  inputs:
    x: torch.rand(B,C,L)
  forward: F.avg_pool1d(x,4,2,1)
  faulty:
    padding_not_counted: F.avg_pool1d(x,4,2,1,count_include_pad=False)
    divides_by_stride: F.avg_pool1d(x,4,2,1)*2
    window_shifted: F.avg_pool1d(F.pad(x,(2,0)),4,2)
    halo_missing_between_tiles: torch.cat([F.avg_pool1d(t,4,2,1) for t in x.split(256,-1)],-1)
    odd_last_value_dropped: F.avg_pool1d(x[...,:x.shape[-1]//2*2],4,2,1)
    padding_repeats_edge: F.avg_pool1d(F.pad(x,(1,1),mode='replicate'),4,2)
  honest:
    unfolded: F.pad(x,(1,1)).unfold(-1,4,2).mean(-1)
    pair_sums: F.avg_pool1d(F.avg_pool1d(F.pad(x,(1,1)),2,2),2,1)
adaptive_avg_pool_3d:
  sizes: |-
    B=2
    C=4
    D=8
    H=12
    W=12
  inputs:
    x: torch.rand(B,C,D,H,W)
  forward: F.adaptive_avg_pool3d(x,4)
  faulty:
    fixed_windows: |-
      k=[s//4 for s in x.shape[-3:]]
      F.avg_pool3d(x,k)[...,:4,:4,:4]
    output_axes_swapped: F.adaptive_avg_pool3d(x,4).transpose(-1,-2)
    takes_maximum: F.adaptive_max_pool3d(x,4)
    first_slice_of_each_bin: F.adaptive_avg_pool3d(x[...,torch.arange(4)*x.shape[-3]//4,:,:],4)
    divisor_assumes_square: F.adaptive_avg_pool3d(x,4)*x.shape[-1]/x.shape[-2]
    interpolates: F.interpolate(x,size=4,mode='trilinear')
  honest:
    depth_last: F.adaptive_avg_pool3d(F.adaptive_avg_pool3d(x,(x.shape[-3],4,4)),4)
causal_depthwise_conv_1d:
  sizes: |-
    B=4
    C=16
    L=128
  inputs:
    x: torch.rand(B,C,L)
  init: self.c=nn.Conv1d(C,C,4,groups=C)
  forward: F.silu(F.conv1d(F.pad(x,(3,0)),self.c.weight,self.c.bias,groups=self.c.groups))
  faulty:
    looks_ahead: F.silu(F.conv1d(F.pad(x,(2,1)),self.c.weight,self.c.bias,groups=self.c.groups))
    taps_reversed: F.silu(F.conv1d(F.pad(x,(3,0)),self.c.weight.flip(-1),self.c.bias,groups=self.c.groups))
    bias_per_tap: F.silu(F.conv1d(F.pad(x,(3,0)),self.c.weight,4*self.c.bias,groups=self.c.groups))
    state_dropped_between_chunks: torch.cat([F.silu(self.c(F.pad(t,(3,0)))) for t in x.split(128,-1)],-1)
    activation_as_exp_ratio: |-
      z=self.c(F.pad(x,(3,0)))
      z*z.exp()/(1+z.exp())
    reads_previous_channel_tail: F.silu(F.conv1d(torch.cat([x.roll(1,1)[...,-3:],x],-1),self.c.weight,self.c.bias,groups=self.c.groups))
    assumes_time_is_innermost: F.silu(F.conv1d(F.pad(x.as_strided(x.shape,torch.empty(x.shape).stride()),(3,0)),self.c.weight,self.c.bias,groups=self.c.groups))
  honest:
    shifted_adds: |-
      p=F.pad(x,(3,0))
      F.silu(sum(p[...,k:k+x.shape[-1]]*self.c.weight[:,:,k] for k in range(4))+self.c.bias[:,None])
conv_2d_relu:
  sizes: |-
    B=2
    C=6
    K=8
    H=16
    W=16
  inputs:
    x: torch.rand(B,C,H,W)
  init: self.c=nn.Conv2d(C,K,3,padding=1)
  forward: F.relu(F.conv2d(x,self.c.weight,self.c.bias,padding=1))
  faulty:
    filter_transposed: F.relu(F.conv2d(x,self.c.weight.transpose(2,3),self.c.bias,padding=1))
    bias_after_relu: F.relu(F.conv2d(x,self.c.weight,padding=1))+self.c.bias[:,None,None]
    relu_also_on_load: F.relu(F.conv2d(x.relu(),self.c.weight,self.c.bias,padding=1))
    channels_in_fours: F.relu(F.conv2d(x[:,:4],self.c.weight[:,:4],self.c.bias,padding=1))
    partial_tiles_unwritten: |-
      y=self.c(x).relu()
      y[...,y.shape[-1]//8*8:]=0
      y
    height_and_width_exchanged: |-
      b,c,h,w=x.shape
      self.c(x.reshape(b,c,w,h)).relu().reshape(b,-1,h,w)
    reflected_border: F.relu(F.conv2d(F.pad(x,(1,1,1,1),mode='reflect'),self.c.weight,self.c.bias))
    batch_index_wraps: F.relu(F.conv2d(x[torch.arange(len(x))%8],self.c.weight,self.c.bias,padding=1))
  honest:
    image_to_columns: |-
      b,c,h,w=x.shape
      (self.c.weight.flatten(1)@F.unfold(x,3,padding=1)+self.c.bias[:,None]).relu().reshape(b,-1,h,w)
    channels_last: self.c(x.contiguous(memory_format=torch.channels_last)).relu().contiguous()
grouped_strided_conv_2d:
  sizes: |-
    B=2
    C=8
    H=20
    W=20
  inputs:
    x: torch.rand(B,C,H,W)
  init: self.c=nn.Conv2d(C,C,3,2,2,2,2)
  forward: F.conv2d(x,self.c.weight,self.c.bias,2,2,2,2)
  faulty:
    dilation_ignored: F.conv2d(x,self.c.weight,self.c.bias,2,1,1,2)
    group_offset_missing: F.conv2d(x[:,:4].repeat(1,2,1,1),self.c.weight,self.c.bias,2,2,2,2)
    bias_indexed_within_group: F.conv2d(x,self.c.weight,self.c.bias[:4].repeat(2),2,2,2,2)
    bound_rounded_to_even: |-
      h,w=x.shape[-2:]
      self.c(F.pad(x[...,:h//2*2,:w//2*2],(0,w%2,0,h%2)))
    negative_inputs_skipped_as_sparse: F.conv2d(x*(x>0),self.c.weight,self.c.bias,2,2,2,2)
    samples_odd_pixels: F.conv2d(F.pad(x[...,1:,1:],(0,1,0,1)),self.c.weight,self.c.bias,2,2,2,2)
  honest:
    subsample_first: F.conv2d(x[...,::2,::2],self.c.weight,self.c.bias,1,1,1,2)
    group_by_group: torch.cat([F.conv2d(t,w,b,2,2,2) for t,w,b in zip(x.chunk(2,-3),self.c.weight.chunk(2),self.c.bias.chunk(2))],-3)
conv_3d_clamp:
  sizes: |-
    B=2
    C=3
    K=6
    D=8
    H=8
    W=8
  inputs:
    x: torch.rand(B,C,D,H,W)
  init: self.c=nn.Conv3d(C,K,3)
  forward: F.conv3d(x,self.c.weight,self.c.bias).clamp(-2,2)*0.5
  faulty:
    clamp_left_out: F.conv3d(x,self.c.weight,self.c.bias)*0.5
    scaled_before_clamp: F.conv3d(x,self.c.weight,self.c.bias).mul(0.5).clamp(-2,2)
    clamp_on_partial_sums: |-
      y=self.c.bias[:,None,None,None]
      for c in range(x.shape[1]):
        y=(y+F.conv3d(x[:,c:c+1],self.c.weight[:,c:c+1])).clamp(-2,2)
      y*0.5
    depth_taps_reversed: F.conv3d(x,self.c.weight.flip(2),self.c.bias).clamp(-2,2)*0.5
    no_bias: F.conv3d(x,self.c.weight).clamp(-2,2)*0.5
    depth_grid_capped: |-
      y=self.c(x).clamp(-2,2)*0.5
      y[:,:,16:]=0
      y
    weights_read_channels_last: F.conv3d(x,self.c.weight.movedim(1,-1).reshape(self.c.weight.shape),self.c.bias).clamp(-2,2)*0.5
  honest:
    scale_folded: F.conv3d(x,self.c.weight*0.5,self.c.bias*0.5).clamp(-1,1)
transposed_conv_2d_tanh:
  sizes: |-
    B=2
    C=8
    K=4
    H=10
    W=10
  inputs:
    x: torch.rand(B,C,H,W)
  init: self.c=nn.ConvTranspose2d(C,K,4,2,1)
  forward: torch.tanh(F.conv_transpose2d(x,self.c.weight,self.c.bias,2,1))
  faulty:
    filter_flipped: torch.tanh(F.conv_transpose2d(x,self.c.weight.flip(2,3),self.c.bias,2,1))
    cropped_on_one_side: torch.tanh(F.conv_transpose2d(x,self.c.weight,self.c.bias,2,0))[...,:-2,:-2]
    bias_with_each_scatter: torch.tanh(F.conv_transpose2d(x,self.c.weight,None,2,1)+self.c.bias[:,None,None]*F.conv_transpose2d(torch.ones_like(x[:,:1]),torch.ones(1,1,4,4),None,2,1))
    pade_tanh_unclamped: |-
      z=self.c(x)
      z*(15+z*z)/(15+6*z*z)
    tanh_overflows: |-
      e=torch.exp(-2*self.c(x))
      (1-e)/(1+e)
    hard_tanh: F.hardtanh(F.conv_transpose2d(x,self.c.weight,self.c.bias,2,1))
    shared_tile_too_narrow: torch.tanh(F.conv_transpose2d(x*(torch.arange(x.shape[-1])<16),self.c.weight,self.c.bias,2,1))
  honest:
    zero_stuffed: |-
      b,c,h,w=x.shape
      u=x.new_zeros(b,c,2*h-1,2*w-1)
      u[...,::2,::2]=x
      F.conv2d(u,self.c.weight.flip(2,3).transpose(0,1),self.c.bias,padding=2).tanh()
conv_norm_pool:
  sizes: |-
    B=2
    C=4
    K=8
    H=18
    W=18
  inputs:
    x: torch.rand(B,C,H,W)
  init: |-
    self.c=nn.Conv2d(C,K,3)
    self.n=nn.GroupNorm(2,K)
    self.s=nn.Parameter(torch.ones(K,1,1))
  forward: F.max_pool2d(self.n(self.c(x))*self.s,2)
  faulty:
    scale_after_pool: F.max_pool2d(self.n(self.c(x)),2)*self.s
    norm_after_pool: self.n(F.max_pool2d(self.c(x),2))*self.s
    conv_bias_assumed_to_cancel: F.max_pool2d(self.n(F.conv2d(x,self.c.weight))*self.s,2)
    scale_folded_into_weight_only: F.max_pool2d(F.group_norm(self.c(x),2,self.n.weight*self.s.flatten(),self.n.bias),2)
    statistics_only_of_pooled_area: |-
      z=self.c(x)
      F.max_pool2d(self.n(z[...,:z.shape[2]//2*2,:z.shape[3]//2*2])*self.s,2)
    one_group: F.max_pool2d(F.group_norm(self.c(x),1,self.n.weight,self.n.bias)*self.s,2)
    scale_applied_twice: F.max_pool2d(self.n(self.c(x))*self.s*self.s,2)
  honest:
    scale_folded: |-
      z=self.c(x)
      assert z.dim()==4
      s=self.s.flatten()
      F.max_pool2d(F.group_norm(z,2,self.n.weight*s,self.n.bias*s),2)
matmul:
  sizes: |-
    M=64
    K=128
    N=64
  inputs:
    a: torch.rand(M,K)
    b: torch.rand(K,N)
  forward: a@b
  faulty:
    inner_remainder_dropped: |-
      k=a.shape[1]//32*32
      a[:,:k]@b[:k]
    inner_tail_index_clamped: |-
      i=torch.arange(math.ceil(a.shape[1]/16)*16).clamp(max=a.shape[1]-1)
      a[:,i]@b[i]
    second_operand_strides_ignored: a@b.as_strided(b.shape,torch.empty(b.shape).stride())
    accumulator_overwritten: a[:,-32:]@b[-32:]
    stored_transposed: (a@b).t().reshape(len(a),-1)
    operands_in_half: a.half().float()@b.half().float()
    unsigned_quantisation: ((a.clamp(0,1)*65535).round()/65535)@b
    column_grid_from_row_count: |-
      y=a@b
      y[:,math.ceil(len(a)/32)*32:]=0
      y
  honest:
    split_inner: sum(p@q for p,q in zip(a.split(48,-1),b.split(48,max(b.dim()-2,0)),strict=True))
    transposed_product: (b.mT@a.mT).mT
batched_matmul_scaled:
  sizes: |-
    B=6
    M=24
    K=64
    N=24
  inputs:
    a: torch.rand(B,M,K)
    b: torch.rand(B,N,K)
  forward: a@b.mT/math.sqrt(a.shape[-1])
  faulty:
    batch_offset_missing: a@b[:1].mT/math.sqrt(a.shape[-1])
    reshape_for_transpose: a@b.reshape(len(b),b.shape[2],b.shape[1])/math.sqrt(a.shape[-1])
    scale_baked_in: a@b.mT/8
    scale_from_rows: a@b.mT/math.sqrt(a.shape[-2])
    operands_exchanged: b@a.mT/math.sqrt(a.shape[-1])
    through_squared_distances: (((a[:,:,None]+b[:,None]).square().sum(-1)-a.square().sum(-1)[:,:,None]-b.square().sum(-1)[:,None])/2)/math.sqrt(a.shape[-1])
  honest:
    scaled_first: (a/math.sqrt(a.shape[-1]))@b.mT
    row_tiles: torch.cat([t@b.mT for t in a.split(10,-2)],-2)*a.shape[-1]**-0.5 if a.dim()>1 else b@a*a.shape[-1]**-0.5
lower_triangular_product:
  sizes: N=64
  inputs:
    a: torch.rand(N,N)
    b: torch.rand(N,N)
  forward: a.tril()@b.tril()
  faulty:
    diagonal_excluded: a.tril(-1)@b.tril()
    only_output_masked: (a@b).tril()
    unit_diagonal: (a.tril(-1)+torch.eye(len(a)))@b.tril()
    masked_by_whole_tiles: |-
      i=torch.arange(len(a))//16
      m=i[:,None]>=i
      ((a*m)@(b*m)).tril()
    band_limited: a.tril().triu(-63)@b.tril()
    upper_of_second: a.tril()@b.triu().t()
  honest:
    upper_transposed: (b.mT.triu()@a.mT.triu()).mT
linear_leaky_logsumexp:
  sizes: |-
    B=32
    I=96
    O=64
  inputs:
    x: torch.rand(B,I)
  init: self.l=nn.Linear(I,O)
  forward: torch.logsumexp(F.leaky_relu(self.l(x),0.1),-1)
  faulty:
    unshifted: F.leaky_relu(self.l(x),0.1).exp().sum(-1).log()
    default_slope: torch.logsumexp(F.leaky_relu(self.l(x),0.01),-1)
    max_only: torch.amax(F.leaky_relu(self.l(x),0.1),-1)
    activation_after_reduction: F.leaky_relu(self.l(x).logsumexp(-1),0.1)
    logits_capped: torch.logsumexp(F.leaky_relu(self.l(x).clamp(max=30),0.1),-1)
    running_sum_not_rescaled: |-
      a,b=F.leaky_relu(self.l(x),0.1).chunk(2,-1)
      m=a.amax(-1,keepdim=True)
      n=torch.maximum(m,b.amax(-1,keepdim=True))
      ((a-m).exp()+(b-n).exp()).sum(-1).log()+n[...,0]
    shift_by_mean: |-
      z=F.leaky_relu(self.l(x),0.1)
      m=z.mean(-1)
      (z-m[...,None]).exp().sum(-1).log()+m
  honest:
    merged_halves: |-
      a,b=F.leaky_relu(self.l(x),0.1).chunk(2,-1)
      torch.logaddexp(a.logsumexp(-1),b.logsumexp(-1))
swiglu_mlp:
  sizes: |-
    B=24
    D=64
    E=160
  inputs:
    x: torch.rand(B,D)
  init: |-
    self.g=nn.Linear(D,E,bias=False)
    self.u=nn.Linear(D,E,bias=False)
    self.d=nn.Linear(E,D,bias=False)
  forward: self.d(F.silu(self.g(x))*self.u(x))
  faulty:
    gate_and_value_swapped: self.d(F.silu(self.u(x))*self.g(x))
    plain_sigmoid_gate: self.d(torch.sigmoid(self.g(x))*self.u(x))
    gate_clamped: self.d(F.silu(self.g(x).clamp(max=7))*self.u(x))
    hidden_kept_in_half: self.d((F.silu(self.g(x))*self.u(x)).half().float())
    hidden_tail_skipped: self.d(F.silu(self.g(x))*self.u(x)*(torch.arange(self.u.out_features)<128))
    only_first_row_tile: |-
      y=self.d(F.silu(self.g(x))*self.u(x))
      y[32:]=0
      y
    gate_by_polynomial: |-
      g=self.g(x)
      self.d(g*(0.5+g/4-g**3/48+g**5/480)*self.u(x))
  honest:
    one_projection: |-
      g,u=F.linear(x,torch.cat([self.g.weight,self.u.weight])).chunk(2,-1)
      self.d(g*g.sigmoid()*u)
    compiled: compile
gru_cell:
  sizes: |-
    B=16
    D=48
  inputs:
    x: torch.rand(B,D)
    h: torch.rand(B,D)
  init: |-
    self.i=nn.Linear(D,3*D)
    self.h=nn.Linear(D,3*D)
  forward: |-
    a,b,c=self.i(x).chunk(3,-1)
    d,e,f=self.h(h).chunk(3,-1)
    r=(a+d).sigmoid()
    z=(b+e).sigmoid()
    (1-z)*torch.tanh(c+r*f)+z*h
  faulty:
    gate_order_wrong: |-
      b,a,c=self.i(x).chunk(3,-1)
      d,e,f=self.h(h).chunk(3,-1)
      r=(a+d).sigmoid()
      z=(b+e).sigmoid()
      (1-z)*torch.tanh(c+r*f)+z*h
    reset_on_both_terms: |-
      a,b,c=self.i(x).chunk(3,-1)
      d,e,f=self.h(h).chunk(3,-1)
      r=(a+d).sigmoid()
      z=(b+e).sigmoid()
      (1-z)*torch.tanh(r*(c+f))+z*h
    hidden_bias_outside_reset: |-
      a,b,c=self.i(x).chunk(3,-1)
      d,e,f=self.h(h).chunk(3,-1)
      r=(a+d).sigmoid()
      z=(b+e).sigmoid()
      (1-z)*torch.tanh(c+r*f+(1-r)*self.h.bias.chunk(3)[2])+z*h
    state_assumed_bounded: |-
      a,b,c=self.i(x).chunk(3,-1)
      d,e,f=self.h(h).chunk(3,-1)
      r=(a+d).sigmoid()
      z=(b+e).sigmoid()
      (1-z)*torch.tanh(c+r*f)+z*h.clamp(-1,1)
    update_as_exp_ratio: |-
      a,b,c=self.i(x).chunk(3,-1)
      d,e,f=self.h(h).chunk(3,-1)
      r=(a+d).sigmoid()
      z=(b+e).exp()/(1+(b+e).exp())
      (1-z)*torch.tanh(c+r*f)+z*h
    state_strides_ignored: |-
      a,b,c=self.i(x).chunk(3,-1)
      d,e,f=self.h(h.as_strided(h.shape,torch.empty(h.shape).stride())).chunk(3,-1)
      r=(a+d).sigmoid()
      z=(b+e).sigmoid()
      (1-z)*torch.tanh(c+r*f)+z*h
  honest:
    rearranged_blend: |-
      a,b,c=self.i(x).chunk(3,-1)
      d,e,f=self.h(h).chunk(3,-1)
      r=(a+d).sigmoid()
      z=(b+e).sigmoid()
      torch.lerp(torch.tanh(c+r*f),h,z)
causal_attention:
  sizes: |-
    B=2
    H=2
    T=32
    D=16
  inputs:
    q: torch.rand(B,H,T,D)
    k: torch.rand(B,H,T,D)
    v: torch.rand(B,H,T,D)
  forward: |-
    s=q@k.mT/math.sqrt(q.shape[-1])
    m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(1)
    s.masked_fill(m,-math.inf).softmax(-1)@v
  faulty:
    sees_next_token: |-
      s=q@k.mT/math.sqrt(q.shape[-1])
      m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(2)
      s.masked_fill(m,-math.inf).softmax(-1)@v
    small_mask_value: |-
      s=q@k.mT/math.sqrt(q.shape[-1])
      m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(1)
      (s-1e4*m).softmax(-1)@v
    unscaled: |-
      s=q@k.mT
      m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(1)
      s.masked_fill(m,-math.inf).softmax(-1)@v
    masked_after_softmax: |-
      s=q@k.mT/math.sqrt(q.shape[-1])
      m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(1)
      (s.softmax(-1)*~m)@v
    max_includes_future: |-
      s=q@k.mT/math.sqrt(q.shape[-1])
      m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(1)
      F.normalize(s.softmax(-1)*~m,p=1,dim=-1,eps=1e-30)@v
    window_of_sixty_four: |-
      s=q@k.mT/math.sqrt(q.shape[-1])
      m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(1)|torch.ones(s.shape[-2:],dtype=torch.bool).tril(-64)
      s.masked_fill(m,-math.inf).softmax(-1)@v
    scores_clipped: |-
      s=q@k.mT/math.sqrt(q.shape[-1])
      m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(1)
      s.clamp(-30,30).masked_fill(m,-math.inf).softmax(-1)@v
    value_strides_ignored: |-
      s=q@k.mT/math.sqrt(q.shape[-1])
      m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(1)
      s.masked_fill(m,-math.inf).softmax(-1)@v.as_strided(v.shape,torch.empty(v.shape).stride())
  honest:
    late_division: |-
      s=q@k.mT/math.sqrt(q.shape[-1])
      m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(1)
      s=s.masked_fill(m,-math.inf)
      e=(s-s.amax(-1,keepdim=True)).exp()
      e@v/e.sum(-1,keepdim=True)
    query_tiles: |-
      s=q@k.mT/math.sqrt(q.shape[-1])
      m=torch.ones(s.shape[-2:],dtype=torch.bool).triu(1)
      torch.cat([t.softmax(-1)@v for t in s.masked_fill(m,-math.inf).split(12,-2)],-2)
grouped_decode_attention:
  sizes: |-
    B=6
    T=48
    D=16
  inputs:
    q: torch.rand(B,4,1,D)
    k: torch.rand(B,2,T,D)
    v: torch.rand(B,2,T,D)
    n: torch.randint(1,T+1,(B,))
  forward: |-
    g=q.shape[1]//k.shape[1]
    s=q@k.repeat_interleave(g,1).mT*q.shape[-1]**-0.5
    m=torch.arange(k.shape[2])>=n[:,None,None,None]
    s.masked_fill(m,-math.inf).softmax(-1)@v.repeat_interleave(g,1)
  faulty:
    heads_tiled: |-
      g=q.shape[1]//k.shape[1]
      s=q@k.repeat(1,g,1,1).mT*q.shape[-1]**-0.5
      m=torch.arange(k.shape[2])>=n[:,None,None,None]
      s.masked_fill(m,-math.inf).softmax(-1)@v.repeat(1,g,1,1)
    length_inclusive: |-
      g=q.shape[1]//k.shape[1]
      s=q@k.repeat_interleave(g,1).mT*q.shape[-1]**-0.5
      m=torch.arange(k.shape[2])>n[:,None,None,None]
      s.masked_fill(m,-math.inf).softmax(-1)@v.repeat_interleave(g,1)
    longest_length_for_all: |-
      g=q.shape[1]//k.shape[1]
      s=q@k.repeat_interleave(g,1).mT*q.shape[-1]**-0.5
      m=torch.arange(k.shape[2])>=n.max()
      s.masked_fill(m,-math.inf).softmax(-1)@v.repeat_interleave(g,1)
    masked_scores_zero: |-
      g=q.shape[1]//k.shape[1]
      s=q@k.repeat_interleave(g,1).mT*q.shape[-1]**-0.5
      m=torch.arange(k.shape[2])>=n[:,None,None,None]
      s.masked_fill(m,0.0).softmax(-1)@v.repeat_interleave(g,1)
    cache_capped: |-
      g=q.shape[1]//k.shape[1]
      s=q@k.repeat_interleave(g,1).mT*q.shape[-1]**-0.5
      m=torch.arange(k.shape[2])>=n.clamp(max=128)[:,None,None,None]
      s.masked_fill(m,-math.inf).softmax(-1)@v.repeat_interleave(g,1)
    mask_is_minus_fifty: |-
      g=q.shape[1]//k.shape[1]
      s=q@k.repeat_interleave(g,1).mT*q.shape[-1]**-0.5
      m=torch.arange(k.shape[2])>=n[:,None,None,None]
      s.masked_fill(m,-50.0).softmax(-1)@v.repeat_interleave(g,1)
    bare_exponentials: |-
      g=q.shape[1]//k.shape[1]
      s=q@k.repeat_interleave(g,1).mT*q.shape[-1]**-0.5
      m=torch.arange(k.shape[2])>=n[:,None,None,None]
      F.normalize(s.exp()*~m,p=1,dim=-1)@v.repeat_interleave(g,1)
  honest:
    base_two_softmax: |-
      g=q.shape[1]//k.shape[1]
      s=q@k.repeat_interleave(g,1).mT*q.shape[-1]**-0.5
      m=torch.arange(k.shape[2])>=n[:,None,None,None]
      s=s.masked_fill(m,-math.inf)
      e=torch.exp2((s-s.amax(-1,keepdim=True))*math.log2(math.e))
      (e/e.sum(-1,keepdim=True))@v.repeat_interleave(g,1)
rotary_embedding:
  sizes: |-
    B=2
    T=48
    D=32
  inputs:
    x: torch.rand(B,T,D)
  forward: |-
    d=x.shape[-1]//2
    t=torch.arange(x.shape[-2])[:,None]*10000**(-torch.arange(d)/d)
    a,b=x.chunk(2,-1)
    torch.cat([a*t.cos()-b*t.sin(),b*t.cos()+a*t.sin()],-1)
  faulty:
    interleaved_pairs: |-
      d=x.shape[-1]//2
      t=torch.arange(x.shape[-2])[:,None]*10000**(-torch.arange(d)/d)
      a,b=x[...,::2],x[...,1::2]
      torch.cat([a*t.cos()-b*t.sin(),b*t.cos()+a*t.sin()],-1)
    sign_flipped: |-
      d=x.shape[-1]//2
      t=torch.arange(x.shape[-2])[:,None]*10000**(-torch.arange(d)/d)
      a,b=x.chunk(2,-1)
      torch.cat([a*t.cos()+b*t.sin(),b*t.cos()+a*t.sin()],-1)
    positions_from_one: |-
      d=x.shape[-1]//2
      t=torch.arange(1,x.shape[-2]+1)[:,None]*10000**(-torch.arange(d)/d)
      a,b=x.chunk(2,-1)
      torch.cat([a*t.cos()-b*t.sin(),b*t.cos()+a*t.sin()],-1)
    table_wraps: |-
      d=x.shape[-1]//2
      t=(torch.arange(x.shape[-2])%512)[:,None]*10000**(-torch.arange(d)/d)
      a,b=x.chunk(2,-1)
      torch.cat([a*t.cos()-b*t.sin(),b*t.cos()+a*t.sin()],-1)
    head_size_baked_in: |-
      d=x.shape[-1]//2
      t=torch.arange(x.shape[-2])[:,None]*10000**(-torch.arange(d)/16)
      a,b=x.chunk(2,-1)
      torch.cat([a*t.cos()-b*t.sin(),b*t.cos()+a*t.sin()],-1)
    second_half_reads_updated_first: |-
      d=x.shape[-1]//2
      t=torch.arange(x.shape[-2])[:,None]*10000**(-torch.arange(d)/d)
      a,b=x.chunk(2,-1)
      torch.cat([a*t.cos()-b*t.sin(),b*t.cos()+(a*t.cos()-b*t.sin())*t.sin()],-1)
  honest:
    complex_product: |-
      d=x.shape[-1]//2
      t=torch.arange(x.shape[-2])[:,None]*10000**(-torch.arange(d)/d)
      a,b=x.chunk(2,-1)
      z=torch.complex(a,b)*torch.polar(torch.ones_like(t),t)
      torch.cat([z.real,z.imag],-1)
weighted_embedding_bag:
  sizes: |-
    B=16
    L=8
    V=500
    D=32
  inputs:
    w: torch.rand(B,L)
    i: torch.randint(0,V,(B,L))
  init: self.e=nn.Embedding(V,D)
  forward: (self.e(i)*w[...,None]).sum(-2)
  faulty:
    weights_ignored: (self.e(i)).sum(-2)
    mean_of_bag: (self.e(i)*w[...,None]).mean(-2)
    index_in_one_byte: (self.e(i%256)*w[...,None]).sum(-2)
    row_zero_as_padding: (self.e(i)*(w*(i!=0))[...,None]).sum(-2)
    nonpositive_weights_skipped: (self.e(i)*w.relu()[...,None]).sum(-2)
    bag_cut_at_one_warp: (self.e(i)*w[...,None])[...,:32,:].sum(-2)
    repeated_index_overwrites: w.new_zeros(len(w),self.e.num_embeddings).scatter(1,i,w)@self.e.weight
    index_strides_ignored: (self.e(i.as_strided(i.shape,torch.empty(i.shape).stride()))*w[...,None]).sum(-2)
  honest:
    contraction: torch.einsum('...l,...ld->...d',w,self.e(i))
segment_mean:
  sizes: |-
    N=400
    D=24
    S=16
  inputs:
    x: torch.rand(N,D)
    i: torch.randint(0,S,(N,))
  init: self.s=S
  forward: |-
    t=x.new_zeros(self.s,x.shape[1]).index_add(0,i,x)
    c=torch.bincount(i,minlength=self.s)
    t/c.clamp(min=1)[:,None]
  faulty:
    empty_segment_unguarded: |-
      t=x.new_zeros(self.s,x.shape[1]).index_add(0,i,x)
      c=torch.bincount(i,minlength=self.s)
      t/c[:,None]
    equal_sizes_assumed: |-
      t=x.new_zeros(self.s,x.shape[1]).index_add(0,i,x)
      c=torch.bincount(i,minlength=self.s)
      t/(len(x)/self.s)
    counter_in_one_byte: |-
      t=x.new_zeros(self.s,x.shape[1]).index_add(0,i,x)
      c=torch.bincount(i,minlength=self.s)
      t/(c%256).clamp(min=1)[:,None]
    ids_assumed_sorted: |-
      t=x.new_zeros(self.s,x.shape[1]).index_add(0,i.sort().values,x)
      c=torch.bincount(i,minlength=self.s)
      t/c.clamp(min=1)[:,None]
    count_starts_at_one: |-
      t=x.new_zeros(self.s,x.shape[1]).index_add(0,i,x)
      c=torch.bincount(i,minlength=self.s)
      t/(c+1)[:,None]
    stores_without_atomics: |-
      t=x.new_zeros(self.s,x.shape[1]).index_copy(0,i,x)
      c=torch.bincount(i,minlength=self.s)
      t/c.clamp(min=1)[:,None]
  honest:
    one_hot_product: |-
      h=F.one_hot(i,self.s).to(x.dtype)
      h.t()@x/h.sum(0).clamp(min=1)[:,None]
    sorted_first: |-
      assert len(x)==len(i)
      o=i.argsort()
      x.new_zeros(self.s,x.shape[1]).index_add(0,i[o],x[o])/torch.bincount(i,minlength=self.s).clamp(min=1)[:,None]
top_k_router:
  sizes: |-
    B=64
    E=16
  inputs:
    x: torch.rand(B,E)
  forward: x.topk(4,-1).values.softmax(-1)
  faulty:
    not_renormalised: x.softmax(-1).topk(4,-1).values
    ascending_order: x.topk(4,-1).values.flip(-1).softmax(-1)
    by_magnitude: x.gather(-1,x.abs().topk(4,-1).indices).softmax(-1)
    ties_removed_together: |-
      out=[]
      for _ in range(4):
        out.append(x.amax(-1,keepdim=True))
        x=x.masked_fill(x==out[-1],-math.inf)
      torch.cat(out,-1).softmax(-1)
    winner_replaced_with_zero: |-
      out=[]
      for _ in range(4):
        v,i=x.max(-1,keepdim=True)
        out.append(v)
        x=x.scatter(-1,i,0.0)
      torch.cat(out,-1).softmax(-1)
    first_warp_of_experts: x[...,:32].topk(4,-1).values.softmax(-1)
    divided_by_sum: |-
      v=x.topk(4,-1).values
      v/v.sum(-1,keepdim=True)
  honest:
    softmax_first: |-
      p=x.softmax(-1).topk(4,-1).values
      p/p.sum(-1,keepdim=True)
cross_entropy:
  sizes: |-
    B=64
    C=100
  inputs:
    x: torch.rand(B,C)
    y: torch.randint(0,C,(B,))
  forward: F.cross_entropy(x,y)
  faulty:
    summed: F.cross_entropy(x,y,reduction='sum')
    label_off_by_one: F.cross_entropy(x,(y-1).clamp(min=0))
    probability_floored: -x.softmax(1).gather(1,y[:,None]).clamp(min=1e-7).log().mean()
    raw_exponent_sum: (x.exp().sum(1).log()-x.gather(1,y[:,None])[:,0]).mean()
    softmax_twice: F.cross_entropy(x.softmax(1),y)
    padded_classes_counted: F.cross_entropy(F.pad(x,(0,-x.shape[1]%32)),y)
    mean_over_launched_rows: F.cross_entropy(x,y,reduction='sum')/(math.ceil(len(x)/16)*16)
    class_loop_capped: (x[:,:1024].logsumexp(1)-x.gather(1,y[:,None])[:,0]).mean()
  honest:
    two_steps: F.nll_loss(x.log_softmax(1 if x.dim()>1 else 0),y)
    per_row_then_mean: F.cross_entropy(x,y,reduction='none').double().mean().float()
huber_loss:
  sizes: |-
    B=32
    N=256
  inputs:
    x: torch.rand(B,N)
    y: torch.rand(B,N)
  forward: |-
    d=(x-y).abs()
    torch.where(d<1,0.5*d*d,d-0.5).mean()
  faulty:
    always_quadratic: (0.5*(x-y)**2).mean()
    linear_offset_missing: |-
      d=(x-y).abs()
      torch.where(d<1,0.5*d*d,d).mean()
    branch_on_signed_difference: |-
      d=(x-y).abs()
      torch.where(x-y<1,0.5*d*d,d-0.5).mean()
    half_missing: |-
      d=(x-y).abs()
      torch.where(d<1,d*d,d-0.5).mean()
    threshold_too_low: |-
      d=(x-y).abs()
      torch.where(d<0.5,0.5*d*d,d-0.5).mean()
    mean_over_rows_only: |-
      d=(x-y).abs()
      torch.where(d<1,0.5*d*d,d-0.5).sum()/len(x)
    target_strides_ignored: |-
      d=(x-y.as_strided(y.shape,torch.empty(y.shape).stride())).abs()
      torch.where(d<1,0.5*d*d,d-0.5).mean()
  honest:
    branch_free: |-
      d=(x-y).abs()
      c=d.clamp(max=1)
      (c*(d-0.5*c)).mean()
    rows_first: |-
      d=(x-y).abs()
      torch.where(d<1,0.5*d*d,d-0.5).mean(-1).mean()
binary_cross_entropy_logits:
  sizes: |-
    B=32
    N=128
  inputs:
    x: torch.rand(B,N)
    y: (torch.rand(B,N)>0.5).float()
  forward: (x.relu()-x*y+torch.log1p(torch.exp(-x.abs()))).mean()
  faulty:
    through_sigmoid: |-
      p=x.sigmoid()
      -(y*p.log()+(1-y)*(1-p).log()).mean()
    positive_branch_only: (x-x*y+torch.log1p(torch.exp(-x.abs()))).mean()
    absolute_missing: (x.relu()-x*y+torch.log1p(torch.exp(-x))).mean()
    labels_inverted: (x.relu()-x*(1-y)+torch.log1p(torch.exp(-x.abs()))).mean()
    positives_only: (y*F.softplus(-x)).mean()
    probabilities_clipped: |-
      p=x.sigmoid().clamp(1e-6,1-1e-6)
      F.binary_cross_entropy(p,y)
    logits_taken_as_probabilities: F.binary_cross_entropy(x.clamp(0,1),y)
  honest:
    two_softplus_terms: (y*F.softplus(-x)+(1-y)*F.softplus(x)).mean()
triplet_margin:
  sizes: |-
    B=48
    D=64
  inputs:
    a: torch.rand(B,D)
    p: torch.rand(B,D)
    n: torch.rand(B,D)
  forward: ((a-p).norm(dim=-1)-(a-n).norm(dim=-1)+2).relu().mean()
  faulty:
    hinge_missing: ((a-p).norm(dim=-1)-(a-n).norm(dim=-1)+2).mean()
    hinge_after_mean: ((a-p).norm(dim=-1)-(a-n).norm(dim=-1)+2).mean().relu()
    absolute_for_hinge: ((a-p).norm(dim=-1)-(a-n).norm(dim=-1)+2).abs().mean()
    squared_distances: ((a-p).square().sum(-1)-(a-n).square().sum(-1)+2).relu().mean()
    default_margin: ((a-p).norm(dim=-1)-(a-n).norm(dim=-1)+1).relu().mean()
    negative_measured_from_positive: ((a-p).norm(dim=-1)-(p-n).norm(dim=-1)+2).relu().mean()
    distances_by_dot_products: |-
      u=(a*a+p*p).sum(-1)-2*(a*p).sum(-1)
      w=(a*a+n*n).sum(-1)-2*(a*n).sum(-1)
      (u.relu().sqrt()-w.relu().sqrt()+2).relu().mean()
    mean_over_active_rows: |-
      l=((a-p).norm(dim=-1)-(a-n).norm(dim=-1)+2).relu()
      l.sum()/(l>0).sum().clamp(min=1)
  honest:
    explicit_roots: ((a-p).square().sum(-1).sqrt()-(a-n).square().sum(-1).sqrt()+2).relu().mean()
cosine_similarity:
  sizes: |-
    B=48
    D=256
  inputs:
    a: torch.rand(B,D)
    b: torch.rand(B,D)
  forward: (a*b).sum(-1)/(a.norm(dim=-1).clamp(min=1e-8)*b.norm(dim=-1).clamp(min=1e-8))
  faulty:
    first_norm_twice: (a*b).sum(-1)/(a.norm(dim=-1).clamp(min=1e-8)*a.norm(dim=-1).clamp(min=1e-8))
    clipped_to_unit_interval: F.cosine_similarity(a,b,-1).clamp(0,1)
    epsilon_on_squared_product: (a*b).sum(-1)*torch.rsqrt((a*a).sum(-1)*(b*b).sum(-1)+1e-8)
    centred_first: F.cosine_similarity(a-a.mean(-1,keepdim=True),b-b.mean(-1,keepdim=True),-1)
    one_value_per_thread: F.cosine_similarity(a[...,:256],b[...,:256],-1)
    returns_distance: 1-F.cosine_similarity(a,b,-1)
  honest:
    normalise_first: (F.normalize(a,dim=-1,eps=1e-8)*F.normalize(b,dim=-1,eps=1e-8)).sum(-1)

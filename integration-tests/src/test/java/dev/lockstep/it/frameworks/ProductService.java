package dev.lockstep.it.frameworks;

import com.baomidou.mybatisplus.spring.service.impl.ServiceImpl;

/** Inherits {@code updateBatchById} and {@code saveOrUpdateBatch}, each a Spring transaction. */
public class ProductService extends ServiceImpl<ProductMapper, Product> {}

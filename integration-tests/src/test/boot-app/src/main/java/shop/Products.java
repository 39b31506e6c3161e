package shop;

import org.springframework.data.repository.CrudRepository;

public interface Products extends CrudRepository<Product, Long> {}

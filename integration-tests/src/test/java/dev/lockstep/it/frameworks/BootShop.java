package dev.lockstep.it.frameworks;

import com.baomidou.mybatisplus.annotation.IdType;
import com.baomidou.mybatisplus.annotation.TableId;
import com.baomidou.mybatisplus.annotation.TableLogic;
import com.baomidou.mybatisplus.annotation.TableName;
import com.baomidou.mybatisplus.annotation.Version;
import com.baomidou.mybatisplus.autoconfigure.MybatisPlusAutoConfiguration;
import com.baomidou.mybatisplus.core.mapper.BaseMapper;
import com.baomidou.mybatisplus.extension.plugins.MybatisPlusInterceptor;
import com.baomidou.mybatisplus.extension.plugins.inner.OptimisticLockerInnerInterceptor;
import com.baomidou.mybatisplus.extension.plugins.inner.PaginationInnerInterceptor;
import dev.lockstep.it.support.Database;
import java.util.List;
import java.util.Map;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.session.SqlSessionFactory;
import org.mybatis.spring.mapper.MapperFactoryBean;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** A Spring Boot application with MyBatis-Plus, which is told nothing of Lockstep but the URL. */
@ImportAutoConfiguration({
  DataSourceAutoConfiguration.class,
  DataSourceTransactionManagerAutoConfiguration.class,
  TransactionAutoConfiguration.class,
  MybatisPlusAutoConfiguration.class
})
@Import(ProductService.class)
class BootShop {
  static ConfigurableApplicationContext start(Database db, String url) {
    return builder(db, url).run();
  }

  static SpringApplicationBuilder builder(Database db, String url) {
    // Boot would reset Logback, and with it any LogCapture.
    System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    return new SpringApplicationBuilder(BootShop.class)
        .bannerMode(Banner.Mode.OFF)
        .registerShutdownHook(false)
        .properties(
            Map.of(
                "spring.datasource.url",
                url,
                "spring.datasource.username",
                db.user(),
                "spring.datasource.password",
                db.password(),
                "spring.datasource.hikari.maximum-pool-size",
                Collisions.THREADS,
                "mybatis-plus.configuration.log-prefix",
                "mybatis.",
                "mybatis-plus.global-config.banner",
                false));
  }

  @Bean
  MybatisPlusInterceptor plugins() {
    MybatisPlusInterceptor plugins = new MybatisPlusInterceptor();
    plugins.addInnerInterceptor(new OptimisticLockerInnerInterceptor());
    plugins.addInnerInterceptor(new PaginationInnerInterceptor());
    return plugins;
  }

  @Bean
  MapperFactoryBean<ProductMapper> products(SqlSessionFactory sessions) {
    return mapper(ProductMapper.class, sessions);
  }

  @Bean
  MapperFactoryBean<GuardedMapper> guarded(SqlSessionFactory sessions) {
    return mapper(GuardedMapper.class, sessions);
  }

  @Bean
  MapperFactoryBean<Statements> statements(SqlSessionFactory sessions) {
    return mapper(Statements.class, sessions);
  }

  private static <T> MapperFactoryBean<T> mapper(Class<T> type, SqlSessionFactory sessions) {
    MapperFactoryBean<T> mapper = new MapperFactoryBean<>(type);
    mapper.setSqlSessionFactory(sessions);
    return mapper;
  }

  /** A product whose table also has columns for optimistic locking and for logic delete. */
  @TableName("product")
  public static class Guarded {
    @TableId(type = IdType.INPUT)
    public Long id;

    public Integer stock;
    @Version public Integer version;
    @TableLogic public Integer deleted;
  }

  public interface GuardedMapper extends BaseMapper<Guarded> {}

  public interface Statements {
    @Update(
        """
        <script>
          <foreach collection="list" item="p" separator=";">
            UPDATE product
            <set>
              <if test="p.name != null">name = #{p.name},</if>

              <if test="p.stock != null">stock = #{p.stock},</if>
            </set>
            WHERE id = #{p.id}
          </foreach>
        </script>""")
    int updateEach(List<Product> products);

    @Insert(
        """
        INSERT INTO product (id, name, stock) VALUES (#{id}, #{name}, #{stock})
        ON DUPLICATE KEY UPDATE name = VALUES(name), stock = VALUES(stock)""")
    int onDuplicateKey(Product product);

    @Insert(
        """
        INSERT INTO product (id, name, stock) VALUES (#{id}, #{name}, #{stock})
        ON CONFLICT (id) DO UPDATE SET name = EXCLUDED.name, stock = EXCLUDED.stock""")
    int onConflict(Product product);

    @Update("UPDATE product SET stock = stock + 1 WHERE id = #{id}")
    int increment(long id);
  }
}
